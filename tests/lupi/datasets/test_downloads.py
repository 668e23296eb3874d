"""Which failures are tried again, and what each is called. Nothing here leaves loopback."""

import shutil
import socket
import ssl
import subprocess
import threading
from dataclasses import replace

import pytest

from lupi.datasets import downloads
from lupi.datasets.files import fetch
from lupi.errors import DataUnavailableError, LupiError
from lupi_book.runs.data import require_data

pytestmark = pytest.mark.usefixtures("folders")


def failure(file):
    with pytest.raises(DataUnavailableError) as caught:
        fetch(file)
    return str(caught.value)


@pytest.mark.parametrize(
    ("behaviour", "cause", "requests"),
    [
        ("gone", "404 Not Found", 1),
        ("403", "403 Forbidden", 1),
        ("wrong", "wrong checksum", 1),
        ("loop", "too many redirects", 31),
        ("503", "503 Service Unavailable, in 3 attempts", 3),
        ("429", "429 Too Many Requests", 3),
        ("cut", "cut off", 3),
        ("reset", "was reset", 3),
        ("silent", "no answer", 3),
        ("stalled", "no answer", 3),
    ],
)
def test_a_failure_names_file_source_cause_and_place(
    behaviour, cause, requests, source, folders, monkeypatch
):
    monkeypatch.setattr(downloads, "TIMEOUT_SECONDS", 0.3 if cause == "no answer" else 20)
    message = failure(file := source.file(behaviour))
    for part in ("rows.bin", file.source, cause, str(folders[1]), "LUPI_DATA"):
        assert part in message
    assert len(source.requests) == requests
    assert [path for path in folders[1].iterdir() if path.suffix != ".lock"] == []


@pytest.mark.parametrize("behaviour", ["503", "429", "cut", "reset"])
def test_a_failure_that_passes_costs_one_more_request(behaviour, source):
    assert fetch(source.file(f"{behaviour}-once", "gone")).read_bytes() == source.content
    assert source.requests == [behaviour, "good"]


def test_a_refused_connection_is_not_tried_again(source):
    source.shutdown()
    source.server_close()
    assert "the connection was refused)" in failure(source.file("good"))


def test_a_proxy_that_fails_is_named(source, monkeypatch):
    source.shutdown()
    source.server_close()
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{source.server_port}")
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    assert "the proxy could not be reached, or refused)" in failure(source.file("good"))


@pytest.mark.parametrize(
    ("error", "cause", "count"),
    [
        (socket.gaierror, "name could not be resolved", 2),
        (OSError, "no connection", 2),
        (TimeoutError, "host could not be reached", 1),
    ],
)
def test_with_no_network_nothing_is_tried_again_and_a_silent_host_is_asked_once(
    error, cause, count, source, monkeypatch
):
    asked = []

    def connect(address, *arguments, **options):
        asked.append(address)
        raise error

    monkeypatch.setattr("urllib3.util.connection.create_connection", connect)
    with pytest.raises(DataUnavailableError) as caught:
        require_data([file := source.file("good"), file, replace(file, name="more.bin")])
    assert str(caught.value).count(cause) == 2 and len(asked) == count


def test_a_damaged_file_among_missing_ones_is_not_taken_for_missing(source, folders):
    (folders[0] / "rows.bin").write_bytes(b"cut off")
    with pytest.raises(LupiError, match=r"more\.bin was not found.*\n.*another file") as caught:
        require_data([replace(file := source.file("gone"), name="more.bin"), file])
    assert not isinstance(caught.value, DataUnavailableError)


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl to make a certificate")
def test_a_certificate_that_nobody_vouches_for_is_named(source, tmp_path, monkeypatch):
    command = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out own.pem -days 1"
    names = ["-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*command.split(), *names], cwd=tmp_path, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "own.pem", tmp_path / "key.pem")
    with type(source)() as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        file = server.file("good")
        file = replace(file, mirrors=(file.mirrors[0].replace("http:", "https:"),))
        try:
            assert "certificate could not be verified)" in failure(file)
            monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "own.pem"))
            assert fetch(file).read_bytes() == server.content
        finally:
            server.shutdown()
