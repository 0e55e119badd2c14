"""The Linux package's own Python, set up as the extension does it, with nothing on PATH."""

import shutil
import ssl
import subprocess
import threading
import zipfile
from http.server import HTTPServer

import pytest

from tests.packaging import needs, set_up
from tests.packaging.test_install import IMPORT_EVERYTHING
from tests.reviewer.answers import REASON, UNROUND, take_turn
from tests.reviewer.test_server import Handler, completion
from tests.run import IS_LINUX_X64, LINUX_VSIX
from tests.workspace.project import Project

pytestmark = pytest.mark.skipif(not IS_LINUX_X64, reason="the package is for Linux x64")


@pytest.fixture(scope="module")
def link(tmp_path_factory):
    home = tmp_path_factory.mktemp("a user's 家")
    shutil.unpack_archive(needs.prepared(LINUX_VSIX), home / "package", "zip")
    dist = home / "package/extension/dist"
    window = set_up.start(home, *dist.glob("*.whl"), dist / "runtime/python.tar.gz", path="")
    _, python = set_up.outcome(window)
    assert python.startswith(str(home)), python
    shutil.rmtree(home / "package")  # as an update does
    return home / "link"


def run(*command, code=0, cwd=None, **variables):
    done = subprocess.run(command, env=variables, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout + done.stderr


def test_it_is_small_and_has_the_licence_of_all_that_it_carries(link):
    assert LINUX_VSIX.stat().st_size <= 60_000_000
    with zipfile.ZipFile(LINUX_VSIX) as vsix:
        assert b'TargetPlatform="linux-x64"' in vsix.read("extension.vsixmanifest")
        names = vsix.namelist()
    licensed = {name.split("/")[4] for name in names if "/runtime/licenses/" in name}
    listing = "from importlib.metadata import distributions as d; print(*(x.name for x in d()))"
    wheels = set(run(link / "bin/python", "-I", "-c", listing).split())
    assert (wheels | {"python", "openssl"}) - licensed == {"undrift"}


def test_every_module_and_native_library_loads(link):
    run(link / "bin/python", "-I", "-c", IMPORT_EVERYTHING + "import lxml.etree, truststore")


def test_undrift_is_compiled_before_its_first_use(link):
    (package,) = link.glob("lib/*/site-packages/undrift")
    assert len([*package.rglob("*.pyc")]) == len([*package.rglob("*.py")])


def test_neither_the_workspace_nor_another_python_gets_in(link, tmp_path):
    (tmp_path / "undrift.py").write_text("raise SystemExit('not the real one')")
    folder = str(tmp_path)
    other = {"PYTHONPATH": folder, "PYTHONHOME": folder, "HOME": folder, "TMPDIR": folder}
    assert "4.50" in run(link / "bin/undrift", "demo", cwd=tmp_path, **other)


def test_the_reviewer_trusts_the_systems_certificates_and_no_others(link, tmp_path, isolated_home):
    unshare = [needs.program("unshare"), "--map-root-user", "--mount"]
    if subprocess.run([*unshare, "true"]).returncode:
        needs.missing("this machine allows no mount namespace")
    certificate, key = tmp_path / "ssl/cert.pem", tmp_path / "key.pem"
    certificate.parent.mkdir()
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    run(needs.program("openssl"), *request.split(), "-out", certificate, "-keyout", key)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    project = Project.create(tmp_path / "shop", with_git=False)
    take_turn(project)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        server.seen, server.reply = [], (200, completion(UNROUND))
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        url = f"https://127.0.0.1:{server.server_port}/v1"
        review = [link / "bin/undrift", "review", "--url", url]
        user = {"HOME": str(isolated_home), "UNDRIFT_STATE_DIR": str(isolated_home / "state")}
        try:
            assert "CERTIFICATE_VERIFY_FAILED" in run(*review, code=2, cwd=project.root, **user)
            # Only this command sees the test's folder in place of the system's.
            trust = ["/bin/sh", "-c", 'mount --bind "$0" /etc/ssl && exec "$@"', certificate.parent]
            assert REASON in run(*unshare, *trust, *review, code=1, cwd=project.root, **user)
        finally:
            server.shutdown()
