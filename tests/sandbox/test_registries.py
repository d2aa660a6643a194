from codeteam.sandbox.registries import user_settings


def write(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def test_only_registry_proxy_and_certificate_variables_pass(tmp_path):
    certificate = write(tmp_path / "My Certificates/ca.pem")
    wanted = {"https_proxy": "http://proxy.test", "npm_config_registry": "http://npm.test", "GOPROXY": "off"}
    wanted["SSL_CERT_FILE"] = str(certificate)
    others = {"AWS_SECRET_ACCESS_KEY": "x", "NODE_OPTIONS": "x", "GOFLAGS": "x", "npm_config_ignore_scripts": "false"}
    env, files = user_settings(wanted | others, tmp_path)
    assert wanted.items() <= env.items()
    assert not env.keys() & others.keys()
    assert certificate in files


def test_configuration_files_and_the_files_that_they_name_are_readable(tmp_path):
    certificate, wheels = write(tmp_path / "ca.pem"), write(tmp_path / "wheels/a.whl").parent
    npmrc = write(tmp_path / ".npmrc", f"cafile={certificate}\nprefix={tmp_path}\n")
    uv = write(tmp_path / ".config/uv/uv.toml", f'find-links = [\n"file://{wheels}"]\ncache-dir = "{tmp_path}"\n')
    write(tmp_path / ".config/go/env", "GOPROXY=http://go.test\nGOFLAGS=-toolexec=x\n")
    env, files = user_settings({}, tmp_path)
    assert {certificate, wheels, npmrc, uv} <= set(files)
    assert tmp_path not in files
    assert (env["GOPROXY"], env["UV_CONFIG_FILE"], env["NPM_CONFIG_USERCONFIG"]) == (
        "http://go.test",
        str(uv),
        str(npmrc),
    )
    assert "GOFLAGS" not in env


def test_uv_takes_pips_mirror_unless_it_has_its_own(tmp_path):
    write(tmp_path / ".config/pip/pip.conf", "[global]\nindex-url = http://me:50%25@pip.test/simple\n")
    assert user_settings({}, tmp_path)[0]["UV_DEFAULT_INDEX"] == "http://me:50%25@pip.test/simple"
    write(tmp_path / ".config/uv/uv.toml", '[[index]]\nurl = "http://uv.test"\ndefault = true\n')
    assert "UV_DEFAULT_INDEX" not in user_settings({}, tmp_path)[0]


def test_broken_files_are_left_to_their_tools(tmp_path):
    pip = write(tmp_path / ".config/pip/pip.conf")
    pip.write_bytes(b"\xff no section")
    assert user_settings({}, tmp_path)[0]["PIP_CONFIG_FILE"] == str(pip)
