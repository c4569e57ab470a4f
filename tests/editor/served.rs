//! A `cuewire edit` on a folder of its own.

use crate::common::CUEWIRE;
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command, Stdio};

pub struct Served {
    child: Child,
    pub address: String,
    pub host: String,
    pub token: String,
}

pub fn folder_with(files: &[(&str, &[u8])]) -> tempfile::TempDir {
    let folder = tempfile::Builder::new().prefix("a project").tempdir().unwrap();
    for (name, bytes) in files {
        std::fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    folder
}

impl Served {
    pub fn start(path: &Path) -> Served {
        let mut command = Command::new(CUEWIRE);
        command.args(["edit", "--no-browser", "--port=0"]).arg(path).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().unwrap();
        let address = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let (host, token) = address.strip_prefix("http://").unwrap().split_once("/#token=").unwrap();
        Served { child, host: host.into(), token: token.into(), address }
    }

    /// The status, and all of the answer.
    pub fn send(&self, request: &str) -> (u16, String) {
        let (mut stream, mut answer) = (TcpStream::connect(&self.host).unwrap(), String::new());
        stream.write_all(request.as_bytes()).and_then(|()| stream.shutdown(std::net::Shutdown::Write)).unwrap();
        stream.read_to_string(&mut answer).unwrap();
        (answer["HTTP/1.1 ".len()..][..3].parse().unwrap(), answer)
    }

    pub fn try_ask(&self, name: &str, arguments: Value) -> Result<Value, String> {
        let (Served { host, token, .. }, body) = (self, arguments.to_string());
        let head = format!("POST /api/{name} HTTP/1.1\r\nHost: {host}\r\nAuthorization: Bearer {token}");
        let (status, answer) = self.send(&format!("{head}\r\nContent-Length: {}\r\n\r\n{body}", body.len()));
        let answer: Value = serde_json::from_str(answer.split_once("\r\n\r\n").unwrap().1).unwrap();
        assert!(status == 200 || status == 422, "{status}: {answer}");
        if status == 200 { Ok(answer) } else { Err(answer["error"].as_str().unwrap().into()) }
    }

    pub fn ask(&self, name: &str, arguments: Value) -> Value {
        self.try_ask(name, arguments).unwrap()
    }

    pub fn open(&self, path: &str) -> Value {
        self.ask("open", json!({"path": path}))
    }
}

impl Drop for Served {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
