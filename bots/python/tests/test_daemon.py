import subprocess

import pytest
from conftest import WAIT_TIMEOUT, client_for, play

from arbiter_bot import UnreachableError, _connect, pb


@pytest.fixture
def certificate(tmp_path):
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 2"
    names = "-subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    files = "-addext basicConstraints=CA:FALSE -keyout key.pem -out cert.pem"
    words = f"{request} {names} {files}".split()
    subprocess.run(words, cwd=tmp_path, check=True, capture_output=True)
    return tmp_path / "cert.pem"


def serve(arbiter, *flags):
    process = arbiter.start("serve", "--rest=0.01", "--time=600+10", "--rule=setup=auto", *flags)
    line = process.stdout.readline()
    assert line.startswith("Listening on "), process.stderr.read()
    return process, line.split()[-1]


def test_tls(arbiter, base, certificate, monkeypatch):
    _, address = serve(arbiter, "--listen=127.0.0.1:0", "--tls-cert=cert.pem", "--tls-key=key.pem")
    assert address.startswith("https://")
    monkeypatch.setenv("ARBITER_CA", str(certificate))
    endpoint = {"address": address, "token": arbiter.run("admin", "add", "me").strip()}
    faults = []

    class OneGameBot(base):
        def observe(self, position):
            client.leave()

        def game_over(self, end):
            faults.append(end.fault.kind)

    client = client_for(OneGameBot, **endpoint)
    play(client)
    assert faults == [pb.FAULT_KIND_UNSPECIFIED]

    monkeypatch.delenv("ARBITER_CA")
    monkeypatch.setattr(_connect, "CONNECT_TIMEOUT", 0)
    with pytest.raises(UnreachableError, match=r"(?i)certificate"):
        play(client_for(OneGameBot, **endpoint))


def test_a_bot_comes_back_after_a_restart(arbiter, base):
    daemon, address = serve(arbiter, "--listen=127.0.0.1:0")
    token = arbiter.run("admin", "add", "me").strip()
    bots = []
    finished = []

    class ArbiterKillingBot(base):
        def observe(self, position):
            if self not in bots:
                bots.append(self)
                if len(bots) > 1:
                    return client.leave()
                daemon.kill()
                daemon.wait(WAIT_TIMEOUT)
                serve(arbiter, f"--listen={address.removeprefix('http://')}")
            return None

        def game_over(self, end):
            finished.append((self, end.HasField("fault")))

    client = client_for(ArbiterKillingBot, address=address, token=token)
    play(client)
    assert finished == [(bots[1], False)]
