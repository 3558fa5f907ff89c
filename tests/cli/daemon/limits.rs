//! Each stated limit, and its refusal.

use tonic::Code;

use super::access::call;
use super::*;

#[track_caller]
fn assert_refused(status: Status, code: Code, words: &str) {
    assert_eq!(status.code(), code, "{status}");
    assert!(status.message().contains(words), "{status}");
}

#[test]
fn a_stream_must_say_hello_in_time() {
    let daemon = Daemon::start("--no-ladder --hello-limit 0.1");
    let stream = PlayStream::dial(&daemon.address, &daemon.add("alice")).unwrap();
    assert_refused(final_status(stream), Code::InvalidArgument, "no `hello` came within 0.1 s");
}

#[test]
fn messages_are_limited_in_size_and_rate() {
    let daemon = Daemon::start("--no-ladder");
    let token = daemon.add("alice");
    let (stream, _) = daemon.join(&token, "").unwrap();
    stream.send_bytes(vec![0; (4 << 20) + 1]);
    assert_refused(final_status(stream), Code::InvalidArgument, "over the limit of 4 MiB");

    let (stream, _) = daemon.join(&token, "").unwrap();
    let unwanted = pb::Replies { replies: vec![pb::Reply::default(); 16_000] };
    while stream.send(pb::play_request::Kind::Replies(unwanted.clone())) {
        if daemon.metric("arbiter_entrants_connected") != Some(1) {
            break;
        }
    }
    assert_refused(final_status(stream), Code::InvalidArgument, "flooded");

    let status = call(&daemon.address, "/grpc.health.v1.Health/Check", None, "x".repeat(5000));
    assert_refused(status, Code::OutOfRange, "4096");
}

#[test]
fn a_token_has_only_so_many_streams() {
    let daemon = Daemon::start("--no-ladder --hello-limit 200");
    let alice = daemon.add("alice");
    let bob = daemon.add("bob");
    let open: Vec<_> = (0..8).map(|_| PlayStream::dial(&daemon.address, &alice).unwrap()).collect();
    assert_refused(daemon.join(&alice, "").err().unwrap(), Code::Unavailable, "8 calls open");
    daemon.join(&bob, "").unwrap();
    drop(open);
    wait_until("there is room again", || daemon.join(&alice, "").is_ok());
}

#[test]
fn calls_are_limited_in_rate_for_a_token_and_for_an_address() {
    let daemon = Daemon::start("--no-ladder");
    let token = daemon.add("alice");
    let list = || call(&daemon.address, "/arbiter.v1.EntrantService/ListGames", Some(&token), ());
    wait_until("the token is slowed", || {
        (0..50).any(|_| list().message().contains("10 calls a second"))
    });

    // All on one connection, so that even a busy machine sends them faster than the limit.
    let requests = "GET /page/none HTTP/1.1\r\nHost: x\r\n\r\n".repeat(1000);
    let last = "GET / HTTP/1.0\r\n\r\n";
    wait_until("the address is slowed", || {
        let mut socket = TcpStream::connect(&daemon.address).unwrap();
        let mut answers = String::new();
        socket.write_all((requests.clone() + last).as_bytes()).unwrap();
        socket.read_to_string(&mut answers).unwrap();
        answers.contains("429 Too Many") && answers.contains("100 requests a second")
    });
    daemon.admin("list").ok();
}

#[test]
fn a_connection_over_the_limit_is_told_so() {
    let daemon = Daemon::start("--no-ladder --max-connections 3");
    let token = daemon.add("alice");
    let mut connections = Vec::new();
    wait_until("a bot is turned away", || {
        connections.push(TcpStream::connect(&daemon.address).unwrap());
        daemon.join(&token, "").is_err_and(|status| {
            status.code() == Code::Unavailable
                && status.message().contains("limit of 3 connections")
        })
    });
    drop(connections);
    wait_until("there is room again", || daemon.join(&token, "").is_ok());
}

#[test]
fn headers_are_limited_in_size() {
    let daemon = Daemon::start("--no-ladder");
    let header = |bytes| format!("X-Padding: {}\r\n", "x".repeat(bytes));
    assert_eq!(daemon.fetch("/metrics", &header(15_000)).0, 200);
    // Sends exactly the limit. Unread bytes would make the close a reset, which loses the response.
    let mut socket = TcpStream::connect(&daemon.address).unwrap();
    let request = format!("GET / HTTP/1.1\r\n{}", header(20_000));
    socket.write_all(&request.as_bytes()[..16_384]).unwrap();
    let mut answer = String::new();
    socket.read_to_string(&mut answer).unwrap();
    assert!(answer.starts_with("HTTP/1.1 431"), "{answer}");

    let status = PlayStream::join(&daemon.address, &"x".repeat(17_000), 1).err().unwrap();
    assert!(status.code() != Code::Unauthenticated, "{status}");
    let status = PlayStream::dial(&daemon.address, &"x".repeat(15_000)).err().unwrap();
    assert_eq!(status.code(), Code::Unauthenticated);
}

#[test]
fn a_connection_has_only_so_many_streams() {
    const HEADERS: u8 = 1;
    const RESET: u8 = 3;
    const SETTINGS: u8 = 4;
    const END_HEADERS: u8 = 4;
    const REFUSED_STREAM: [u8; 4] = [0, 0, 0, 7];
    let frame = |kind: u8, flags: u8, stream: u32, payload: &[u8]| {
        let length = (payload.len() as u32).to_be_bytes();
        [&length[1..], &[kind, flags], &stream.to_be_bytes(), payload].concat()
    };
    // In HPACK: POST, http, and a path whose call waits for its request.
    let path = b"/grpc.health.v1.Health/Watch";
    let call = [&[0x83, 0x86, 0x04, path.len() as u8][..], path].concat();

    // The frames are written here, since a client library would keep to the limit.
    let daemon = Daemon::start("--no-ladder");
    let mut socket = TcpStream::connect(&daemon.address).unwrap();
    socket.set_read_timeout(Some(TIMEOUT)).unwrap();
    socket.write_all(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n").unwrap();
    socket.write_all(&frame(SETTINGS, 0, 0, &[])).unwrap();
    for nth in 0..33 {
        socket.write_all(&frame(HEADERS, END_HEADERS, 2 * nth + 1, &call)).unwrap();
    }
    loop {
        let mut head = [0; 9];
        socket.read_exact(&mut head).unwrap();
        let mut payload = vec![0; u32::from_be_bytes([0, head[0], head[1], head[2]]) as usize];
        socket.read_exact(&mut payload).unwrap();
        if head[3] == RESET {
            assert_eq!(head[8], 2 * 32 + 1, "the stream's id");
            assert_eq!(payload, REFUSED_STREAM);
            break;
        }
    }
}
