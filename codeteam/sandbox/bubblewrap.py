"""Linux: an empty file system with only the granted paths in it, and private processes and loopback."""

from pathlib import Path

from codeteam.sandbox.paths import links_to, real
from codeteam.sandbox.policy import Access

_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store")
# Not all of /etc, which holds machine-wide registry settings and, for root, secrets.
_ETC = (
    *("alternatives", "ld.so.cache", "passwd", "group", "hosts", "nsswitch.conf", "localtime", "os-release"),
    *("mime.types", "protocols", "services", "fonts", "crypto-policies", "ca-certificates"),
    *("ssl/certs", "ssl/cert.pem", "ssl/openssl.cnf", "pki/tls/certs", "pki/tls/cert.pem", "pki/ca-trust"),
)
_ETC_FOR_NETWORK = ("resolv.conf", "gai.conf", "npmrc")


def command(bwrap: Path, access: Access) -> list[str]:
    """The arguments that go before the program to confine."""
    settings = [Path("/etc", name) for name in _ETC + (_ETC_FOR_NETWORK if access.network else ())]
    readable = [path for path in (*map(Path, _SYSTEM), *settings) if path.exists()] + access.readable
    writable = [access.temporary, *access.writable]
    mounts = {real(path): "--ro-bind" for path in readable} | {real(path): "--bind" for path in writable}

    arguments = [str(bwrap), "--unshare-all", "--die-with-parent", "--cap-drop", "ALL"]
    arguments += ["--share-net"] if access.network else []
    arguments += ["--proc", "/proc", "--dev", "/dev", "--bind", str(access.temporary / "tmp"), "/tmp"]
    for path in sorted(mounts):  # a folder comes before what is inside it
        outer = next((mounts[folder] for folder in path.parents if folder in mounts), None)
        if outer != mounts[path]:
            arguments += [mounts[path], str(path), str(path)]
    for link in sorted({link for path in readable + writable for link in links_to(path)}):
        if not any(folder in mounts for folder in link.parents):
            arguments += ["--symlink", str(link.readlink()), str(link)]
    return [*arguments, "--remount-ro", "/", "--chdir", "/", "--"]
