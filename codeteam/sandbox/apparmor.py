"""Ubuntu, from 24.04, lets a program use namespaces only where an AppArmor profile names it."""

from pathlib import Path

SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
PROFILE = Path("/etc/apparmor.d/bwrap-userns-restrict")
PROFILED_BWRAP = Path("/usr/bin/bwrap")


def is_restricting() -> bool:
    try:
        return SWITCH.read_text().strip() == "1"
    except OSError:
        return False


def remedy() -> str:
    steps = ["apt update", "apt install bubblewrap apparmor-profiles"]
    if not PROFILE.exists():  # later releases have it in place
        steps.append(f"install -m 644 /usr/share/apparmor/extra-profiles/{PROFILE.name} {PROFILE}")
    steps.append(f"apparmor_parser -r {PROFILE}")
    cause = (
        "AppArmor restricts user namespaces on this machine. Ubuntu has a profile that allows them "
        f"to {PROFILED_BWRAP}, and to no other copy. Set both up, once:"
    )
    return "\n".join([cause, *(f"  sudo {step}" for step in steps)])
