use std::io::Write;
use std::net::TcpStream;

use super::*;

/// The status, and then the whole answer, for each request: a first line and a body. All are sent at once.
fn exchange<const N: usize>(script: &str, requests: [(&str, &str); N]) -> [(u16, String); N] {
    let (site, server) = (Site::new(script).unwrap(), Server::http((Ipv4Addr::LOCALHOST, 0)).unwrap());
    let ask = |(line, body): (&str, &str)| -> std::io::Result<String> {
        let (mut stream, mut answer) = (TcpStream::connect(server.server_addr().to_string())?, String::new());
        write!(stream, "{line} HTTP/1.0\r\nX-Who: me\r\nContent-Length: {}\r\n\r\n{body}", body.len())?;
        stream.read_to_string(&mut answer).map(|_| answer)
    };
    let answers = std::thread::scope(|scope| {
        (0..THREADS).for_each(|_| _ = scope.spawn(|| site.serve(&server)));
        let answers =
            requests.map(|request| scope.spawn(move || ask(request))).map(|asker| asker.join().unwrap());
        (0..THREADS).for_each(|_| server.unblock());
        answers
    });
    answers.map(Result::unwrap).map(|answer| (answer[9..12].parse().unwrap(), answer))
}

#[test]
fn the_site_answers() {
    let large = " ".repeat(MAX_REQUEST_BYTES + 1);
    let requests = [
        ("GET /hello?name=%3CLi%3E", ""),
        ("POST /sum", "[1, 2.5]"),
        ("POST /sum", "["),
        ("GET /", ""),
        ("POST /sum", &large),
    ];
    let answers = exchange(include_str!("site.zl"), requests);
    assert_eq!(answers.each_ref().map(|answer| answer.0), [200, 200, 400, 404, 413]);
    assert!(answers[0].1.contains("text/html") && answers[0].1.ends_with("<h1>Hello, &lt;Li&gt;!</h1>\n"));
    assert!(answers[1].1.ends_with("{\"sum\":3.5}\n"));
}

#[test]
fn each_request_is_confined() {
    let script = r"use builtin, request, response, string;
        switch(requestPath())
        case '/spin': while(true) endwhile
        case '/hoard': while(true) all[] = strRepeat('x', 1 << 20); endwhile
        case '/flood': while(true) print strRepeat('x', 1 << 20); endwhile
        case '/file': bltFileExists('.'); break;
        case '/split': responseHeader('A', 'b\r\nC: d');
        endswitch
        print ++visits, requestHeader('x-who');";
    let lines = ["GET /spin", "GET /hoard", "GET /flood", "GET /file", "GET /split", "GET /", "GET /"];
    let answers = exchange(script, lines.map(|line| (line, "")));
    assert_eq!(answers.each_ref().map(|answer| answer.0), [503, 503, 500, 500, 500, 200, 200]);
    assert!(answers[5..].iter().all(|answer| answer.1.ends_with("\r\n1 me\n")));
}

#[test]
fn description_is_up_to_date() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/http_host/zengl-host.json");
    let text = zengl::describe_modules(&[&modules::request(), &modules::response()]).unwrap();
    if std::env::var_os("ZENGL_GENERATE").is_some() {
        std::fs::write(path, &text).unwrap();
    }
    assert_eq!(
        std::fs::read_to_string(path).unwrap().replace("\r\n", "\n"),
        text,
        "run `cargo xtask generate`"
    );
}
