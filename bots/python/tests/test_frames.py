"""A launched bot's stream, against a stand-in for the arbiter whose every byte a test chooses."""

import os
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from conftest import SOCKETS, WAIT_TIMEOUT, launch_variables, short_folder

from arbiter_bot import Bot, Client, RefusedError, UnreachableError, pb
from arbiter_bot._frames import MAX_MESSAGE_BYTES, FrameStream

WELCOME = pb.PlayResponse(welcome=pb.Welcome(name="me"))
PING = pb.PlayResponse(ping=pb.Ping())


def frame(data):
    return len(data).to_bytes(4, "big") + data


def framed(message):
    return frame(message.SerializeToString())


def ending(refusal=b""):
    return frame(b"") + frame(refusal)


class Call:
    """The arbiter's end of one connection."""

    def __init__(self, connection, reader):
        self.connection = connection
        self.reader = reader
        self.write = connection.sendall
        assert self.read_frame() == b"t"

    def read_frame(self):
        return self.reader.read(int.from_bytes(self.reader.read(4), "big"))

    def read(self):
        return pb.PlayRequest.FromString(self.read_frame())

    def cut(self):
        self.connection.shutdown(socket.SHUT_WR)


class StandIn:
    def __init__(self, stack):
        self.stack = stack
        # It is left last, once closed sockets have ended its threads.
        self.threads = stack.enter_context(ThreadPoolExecutor())
        self.path = str(short_folder(stack) / "socket")
        self.listener = stack.enter_context(socket.create_server(self.path, family=socket.AF_UNIX))
        self.listener.settimeout(WAIT_TIMEOUT)
        # A port of this test's own, on which nothing listens.
        held = stack.enter_context(socket.socket())
        held.bind(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{held.getsockname()[1]}"
        SOCKETS[self.address] = self.path
        self.variables = launch_variables(self.address, "t")

    def accept(self):
        connection = self.stack.enter_context(self.listener.accept()[0])
        connection.settimeout(WAIT_TIMEOUT)
        return Call(connection, self.stack.enter_context(connection.makefile("rb")))

    def open_stream(self):
        stream = FrameStream(self.path, "t")
        self.stack.callback(stream.close)
        return stream, self.accept()

    def start_script(self, script):
        process = subprocess.Popen([sys.executable, "-c", script], env=os.environ | self.variables)
        self.stack.enter_context(process)
        self.stack.callback(process.kill)
        return process


@pytest.fixture
def stand_in(monkeypatch):
    with ExitStack() as stack:
        stand_in = StandIn(stack)
        for name, value in stand_in.variables.items():
            monkeypatch.setenv(name, value)
        yield stand_in


def test_messages_are_read_however_they_are_split(stand_in):
    stream, call = stand_in.open_stream()
    received = stand_in.threads.submit(list, stream.responses())
    for byte in framed(WELCOME) + framed(PING) + ending():
        call.write(bytes([byte]))
    assert received.result(WAIT_TIMEOUT) == [WELCOME, PING]


def test_the_largest_message_is_read(stand_in):
    stream, call = stand_in.open_stream()
    largest = pb.PlayResponse(welcome=pb.Welcome(name="x" * (MAX_MESSAGE_BYTES - 10)))
    assert largest.ByteSize() == MAX_MESSAGE_BYTES
    received = stand_in.threads.submit(list, stream.responses())
    call.write(framed(PING) + framed(largest) + ending())
    assert received.result(WAIT_TIMEOUT) == [PING, largest]


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (ending("café".encode()), "refused this bot: café$"),
        (framed(WELCOME) + ending(b"\xff"), "refused this bot: \ufffd$"),
        (b"\0\x40\0\1", "not an arbiter: .*over 4 MiB"),
        (frame(b"\xff"), "not an arbiter"),
    ],
)
def test_a_refusal_or_a_wrong_answer_is_named(stand_in, answer, message):
    stream, call = stand_in.open_stream()
    call.write(answer)
    with pytest.raises(RefusedError, match=message):
        list(stream.responses())


def test_an_answer_that_is_cut_anywhere_is_a_lost_connection(stand_in):
    answer = framed(WELCOME) + ending()
    for length in range(len(answer)):
        stream, call = stand_in.open_stream()
        call.write(answer[:length])
        call.cut()
        with pytest.raises(UnreachableError, match="the connection was closed"):
            list(stream.responses())


def test_another_thread_leaves_while_the_bot_waits(stand_in):
    client = Client(Bot)
    playing = stand_in.threads.submit(client.play)
    call = stand_in.accept()
    assert call.read().HasField("hello")
    call.write(framed(WELCOME) + framed(PING))
    assert call.read().HasField("pong")
    client.leave()
    assert call.read().HasField("leave")
    call.write(ending())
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
    call.write(framed(PING))
    assert call.read().HasField("pong")
    process.send_signal(signal.SIGTERM)
    # A signal that comes just before a read is handled only after it.
    call.write(framed(WELCOME))
    assert call.read().HasField("leave")
    call.write(ending())
    assert process.wait(WAIT_TIMEOUT) == 0


def test_what_a_signal_handler_sends_follows_the_message_that_it_interrupted(stand_in):
    process = stand_in.start_script("""
import os, signal
from arbiter_bot import _connect, _frames, pb
stream = _frames.FrameStream(os.environ["ARBITER_SOCKET"], "t")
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
    call.write(ending())
    assert process.wait(WAIT_TIMEOUT) == 0
    assert (tmp_path / "diary").read_text() == kept


def test_a_bot_that_is_given_an_address_passes_the_socket_over_and_sends_its_version(stand_in):
    client = Client(Bot, address=stand_in.address)
    assert client._hello.hello.version
    with pytest.raises(UnreachableError, match=stand_in.address):
        client.play()
    stand_in.listener.setblocking(False)
    with pytest.raises(BlockingIOError):
        stand_in.listener.accept()
