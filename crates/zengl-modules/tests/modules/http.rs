//! `httpRequest`, against servers on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;

use crate::harness::{assert_fails, assert_prints, assert_stopped, briefly, in_mebibytes};

fn listen(serve: impl Fn(TcpStream) + Send + Sync + 'static) -> u16 {
    let (listener, serve) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(serve));
    let port = listener.local_addr().unwrap().port();
    std::thread::spawn(move || {
        for (stream, serve) in listener.incoming().flatten().map(|stream| (stream, serve.clone())) {
            std::thread::spawn(move || serve(stream));
        }
    });
    port
}

fn answer(mut stream: TcpStream) -> std::io::Result<()> {
    let mut reader = BufReader::new(stream.try_clone()?);
    let head: Vec<String> =
        reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let header = |name: &str| head.iter().find_map(|line| line.strip_prefix(name)).unwrap_or_default();
    let mut body = String::new();
    reader.by_ref().take(header("content-length: ").parse().unwrap_or(0)).read_to_string(&mut body)?;
    let mut start = |status: &str, headers: &str| {
        write!(stream, "HTTP/1.1 {status}\r\nConnection: close\r\n{headers}\r\n")
    };
    match head[0].split(' ').nth(1).unwrap() {
        "/echo" => {
            start("200 OK", "X-Many: a\r\nX-Many: b\r\n")?;
            write!(stream, "{} {} {body}", head[0], header("x-token: "))
        }
        "/moved" => start("302 Found", "Location: /chunks\r\n"),
        "/circle" => start("302 Found", "Location: /circle\r\n"),
        "/chunks" => start("200 OK", "Transfer-Encoding: chunked\r\n")
            .and(stream.write_all(b"2\r\nab\r\n1\r\nc\r\n0\r\n\r\n")),
        "/gzip" => {
            start("200 OK", "Content-Encoding: gzip\r\n")?;
            flate2::write::GzEncoder::new(stream, Default::default()).write_all(b"unpacked")
        }
        "/cut" => start("200 OK", "Content-Length: 9\r\n").and(stream.write_all(b"abc")),
        "/stalled" => {
            start("200 OK", "Content-Length: 9\r\n").and(reader.read_to_string(&mut body).map(drop))
        }
        "/endless" => start("200 OK", "").and(std::io::copy(&mut std::io::repeat(0), &mut stream).map(drop)),
        _ => start("404 Not Found", "").and(stream.write_all(b"none")),
    }
}

fn request(path: &str, options: &str) -> String {
    let port = listen(|stream| _ = answer(stream));
    format!(
        "got = httpRequest('http://127.0.0.1:{port}{path}', jsonDecode('{{{options}}}')); print got['status'], got['body'];"
    )
}

#[test]
fn a_reply_arrives_whole() {
    assert_prints(&request("/moved", ""), "200 abc");
    assert_prints(&request("/gzip", ""), "200 unpacked");
    assert_prints(&request("/other", ""), "404 none");
    assert_prints(&request("/echo", r#""body": "a""#), "200 POST /echo HTTP/1.1  a");
    let options = r#""method": "put", "headers": {"X-Token": 7}, "body": "text""#;
    assert_prints(
        &(request("/echo", options) + "print got['headers', 'x-many'];"),
        "200 PUT /echo HTTP/1.1 7 text\na, b",
    );
}

#[test]
fn no_whole_reply_is_an_error() {
    assert_fails(&request("/circle", ""), "too many redirects");
    assert_fails(&request("/cut", ""), "/cut` failed");
    assert_fails(&request("/stalled", r#""timeout": 0.1"#), "timed out after 0.1 s");
    assert_fails(&request("/echo", r#""headers": {"a": "1\\r\\nb: 2"}"#), "the header 'a' has a bad value");
    assert_fails(&request("/cut", "").replace("//", "//user:secret@"), "`http://127.0.0.1");
}

#[test]
fn the_limits_hold() {
    assert_stopped(briefly(), &request("/stalled", ""), "time limit");
    assert_stopped(in_mebibytes(8), &request("/endless", ""), "memory limit");
}

#[test]
#[allow(deprecated, reason = "it is the provider that the module has")]
fn an_unknown_certificate_is_refused() {
    let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let key = rustls::pki_types::PrivatePkcs8KeyDer::from(made.signing_key.serialize_der());
    let config =
        rustls::ServerConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()));
    let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    let config = Arc::new(config.with_single_cert(vec![made.cert.der().clone()], key.into()).unwrap());
    let port = listen(move |mut stream| {
        _ = rustls::ServerConnection::new(config.clone()).unwrap().complete_io(&mut stream)
    });
    assert_fails(&format!("httpRequest('https://127.0.0.1:{port}/');"), "certificate");
}
