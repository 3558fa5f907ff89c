"""A launched bot's stream, against a stand-in for the arbiter whose every byte a test chooses."""

import os
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from conftest import WAIT_TIMEOUT, LaunchedBot, client_for, launch_variables

from arbiter_bot import Bot, Client, RefusedError, UnreachableError, _connect, pb
from arbiter_bot._http1 import MAX_MESSAGE_BYTES, Http1Connector

HEAD = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"
WELCOME = pb.PlayResponse(welcome=pb.Welcome(name="me"))
PING = pb.PlayResponse(ping=pb.Ping())


def framed(message):
    return b"\0" + message.ByteSize().to_bytes(4, "big") + message.SerializeToString()


def chunk(data):
    return b"%X\r\n%b\r\n" % (len(data), data)


def ending(code, message=b""):
    return b"0\r\ngrpc-status: %d\r\ngrpc-message: %b\r\n\r\n" % (code, message)


class Call:
    """The arbiter's end of one connection."""

    def __init__(self, connection, reader):
        self.connection = connection
        self.reader = reader
        self.head = b"".join(iter(reader.readline, b"\r\n"))
        self.write = connection.sendall

    def read(self):
        data = self.reader.read(int(self.reader.readline(), 16))
        assert self.reader.readline() == b"\r\n"
        request = pb.PlayRequest.FromString(data[5:])
        assert data[:5] == framed(request)[:5]
        return request

    def cut(self):
        self.connection.shutdown(socket.SHUT_WR)


class StandIn:
    def __init__(self, stack):
        self.stack = stack
        # It is left last, once closed sockets have ended its threads.
        self.threads = stack.enter_context(ThreadPoolExecutor())
        self.listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        self.listener.settimeout(WAIT_TIMEOUT)
        self.port = self.listener.getsockname()[1]
        self.endpoint = {"address": f"127.0.0.1:{self.port}", "token": "t"}

    def accept(self):
        connection = self.stack.enter_context(self.listener.accept()[0])
        connection.settimeout(WAIT_TIMEOUT)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return Call(connection, self.stack.enter_context(connection.makefile("rb")))

    def open_stream(self):
        stream = Http1Connector("127.0.0.1", self.port, "t").open()
        self.stack.callback(stream.close)
        return stream, self.accept()

    def start_script(self, script):
        variables = os.environ | launch_variables(**self.endpoint)
        process = subprocess.Popen([sys.executable, "-c", script], env=variables)
        self.stack.enter_context(process)
        self.stack.callback(process.kill)
        return process


@pytest.fixture
def stand_in(monkeypatch):
    monkeypatch.setattr(_connect, "RECONNECT_TIMEOUT", 5)
    with ExitStack() as stack:
        yield StandIn(stack)


@pytest.mark.parametrize("chunk_size", [1, 3, 7, 1000])
def test_messages_are_read_however_they_are_split(stand_in, chunk_size):
    stream, call = stand_in.open_stream()
    messages = [WELCOME, pb.PlayResponse(), PING]
    body = b"".join(map(framed, messages))
    chunks = [chunk(body[at : at + chunk_size]) for at in range(0, len(body), chunk_size)]
    received = stand_in.threads.submit(list, stream.responses())
    for byte in HEAD + b"".join(chunks) + ending(0):
        call.write(bytes([byte]))
    assert received.result(WAIT_TIMEOUT) == messages


def test_the_largest_message_is_read(stand_in):
    stream, call = stand_in.open_stream()
    largest = pb.PlayResponse(welcome=pb.Welcome(name="x" * (MAX_MESSAGE_BYTES - 10)))
    assert largest.ByteSize() == MAX_MESSAGE_BYTES
    received = stand_in.threads.submit(list, stream.responses())
    call.write(HEAD + chunk(framed(PING) + framed(largest)) + ending(0))
    assert received.result(WAIT_TIMEOUT) == [PING, largest]


@pytest.mark.parametrize(
    ("answer", "error", "message"),
    [
        (HEAD[:-2] + b"grpc-status: 16\r\ngrpc-message: no%20\r\n\r\n", RefusedError, "bot: no $"),
        (HEAD + ending(3, b"caf%C3%A9: 100%25"), RefusedError, "refused this bot: café: 100%$"),
        (HEAD + ending(10), RefusedError, "gRPC status 10"),
        (HEAD + ending(12, b"what"), RefusedError, "not an arbiter: what"),
        (HEAD + ending(14, b"stopping"), UnreachableError, "stopping"),
        (b"HTTP/1.1 404 Not Found\r\n\r\n", RefusedError, "not an arbiter: .*404"),
        (b"HTTP/1.1 200 OK\r\ncontent-length: 0\r\n\r\n", RefusedError, "no stream"),
        (b"hello\n", RefusedError, "not HTTP/1.1"),
        (HEAD[:-2] + b"a: b\r\n" * 100, RefusedError, "too many headers"),
        (HEAD + b"what\r\n", RefusedError, "not an arbiter"),
        (HEAD + b"FFFFFFFFFF\r\n", RefusedError, "a chunk of"),
        (HEAD + b"1\r\nab\r\n", RefusedError, "longer than it said"),
        (HEAD + chunk(b"\0\0\x40\0\1"), RefusedError, "over 4 MiB"),
        (HEAD + chunk(b"\1\0\0\0\0"), RefusedError, "compressed"),
        (HEAD + chunk(b"\0\0\0\0\1\xff"), RefusedError, "not an arbiter"),
        (HEAD + chunk(b"\0\0") + ending(0), UnreachableError, "within a message"),
    ],
)
def test_a_refusal_or_a_wrong_answer_is_named(stand_in, answer, error, message):
    stream, call = stand_in.open_stream()
    call.write(answer)
    with pytest.raises(error, match=message):
        list(stream.responses())


def test_an_answer_that_is_cut_anywhere_is_a_lost_connection(stand_in):
    answer = HEAD + chunk(framed(WELCOME)) + ending(0)
    for length in range(len(answer)):
        stream, call = stand_in.open_stream()
        call.write(answer[:length])
        call.cut()
        with pytest.raises(UnreachableError, match="the connection was closed"):
            list(stream.responses())


def test_leaving_from_another_thread_is_repeated_after_a_lost_connection(stand_in):
    client = client_for(LaunchedBot, **stand_in.endpoint)
    playing = stand_in.threads.submit(client.play)
    first = stand_in.accept()
    assert first.head.startswith(b"POST /arbiter.v1.PlayService/Play HTTP/1.1\r\n")
    assert b"\r\nauthorization: Bearer t\r\n" in first.head
    assert first.read().HasField("hello")
    first.write(HEAD + chunk(framed(WELCOME) + framed(PING)))
    assert first.read().HasField("pong")
    client.leave()
    assert first.read().HasField("leave")
    first.cut()

    second = stand_in.accept()
    assert [second.read().WhichOneof("kind") for _ in range(2)] == ["hello", "leave"]
    second.write(HEAD + ending(0))
    playing.result(WAIT_TIMEOUT)
    client.leave()


def test_a_signal_handler_leaves_while_the_bot_waits(stand_in):
    process = stand_in.start_script("""
import signal
from arbiter_bot import Bot, Client
client = Client(Bot)
signal.signal(signal.SIGTERM, lambda *_: client.leave())
client.play()
""")
    call = stand_in.accept()
    assert call.read().HasField("hello")
    call.write(HEAD + chunk(framed(PING)))
    assert call.read().HasField("pong")
    process.send_signal(signal.SIGTERM)
    # A signal that comes just before a read is handled only after it.
    call.write(chunk(framed(WELCOME)))
    assert call.read().HasField("leave")
    call.write(ending(0))
    assert process.wait(WAIT_TIMEOUT) == 0


def test_what_a_signal_handler_sends_follows_the_message_that_it_interrupted(stand_in):
    process = stand_in.start_script("""
import signal
from arbiter_bot import _connect, _http1, pb
stream = _http1.Http1Connector.to_launcher(None).open()
signal.signal(signal.SIGTERM, lambda *_: stream.send(_connect.LEAVE))
# More than the sockets' buffers hold.
stream.send(pb.PlayRequest(hello=pb.Hello(version="x" * 50_000_000)).SerializeToString())
""")
    call = stand_in.accept()
    assert call.reader.peek(1)
    process.send_signal(signal.SIGTERM)
    assert len(call.read().hello.version) == 50_000_000
    assert call.read().HasField("leave")
    assert process.wait(WAIT_TIMEOUT) == 0


@pytest.mark.parametrize(("sandbox", "kept"), [("", "unflushed"), ("1", "")])
def test_only_a_sandboxed_bot_exits_without_collecting(
    stand_in, tmp_path, monkeypatch, sandbox, kept
):
    monkeypatch.setenv("ARBITER_SANDBOX", sandbox)
    monkeypatch.chdir(tmp_path)
    process = stand_in.start_script("""
from arbiter_bot import Bot, run
class WritingBot(Bot):
    file = open("diary", "w")
    file.write("unflushed")
run(WritingBot)
""")
    call = stand_in.accept()
    assert call.read().HasField("hello")
    call.write(HEAD + ending(0))
    assert process.wait(WAIT_TIMEOUT) == 0
    assert (tmp_path / "diary").read_text() == kept


@pytest.mark.parametrize(
    ("variables", "settings"),
    [
        ({"ARBITER_HTTP1": ""}, {}),
        ({"ARBITER_ADDRESS": "https://127.0.0.1:1"}, {}),
        ({}, {"address": "127.0.0.1:1"}),
    ],
)
def test_any_other_bot_uses_grpc_and_sends_its_version(monkeypatch, variables, settings):
    for name, value in (launch_variables("127.0.0.1:1", "t") | variables).items():
        monkeypatch.setenv(name, value)
    client = Client(Bot, **settings)
    assert not isinstance(client._connector, Http1Connector)
    assert pb.PlayRequest.FromString(client._hello).hello.version
