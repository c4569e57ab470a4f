//! Stands in for an editor, with a folder of its own. It counts positions with no code of the server's.

use crate::common::{CUEWIRE, Ran, cuewire_in};
use serde_json::{Value, json};
use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

/// Marks the cursor in a piece of text.
const CURSOR: char = '‸';

pub struct Editor {
    pub folder: tempfile::TempDir,
    pub server: Child,
    /// All that the server has sent, apart from responses.
    pub heard: Vec<Value>,
    messages: Receiver<Value>,
    buffers: HashMap<String, String>,
    count: i64,
}

impl Editor {
    pub fn with(files: &[(&str, &str)]) -> Editor {
        let mut editor = Editor::uninitialized(files);
        let kinds = json!({"valueSet": Vec::from_iter(1..=25)});
        let capabilities = json!({
            "workspace": {"workspaceEdit": {"documentChanges": true}},
            "textDocument": {
                "hover": {"contentFormat": ["markdown"]},
                "rename": {"prepareSupport": true},
                "documentSymbol": {"hierarchicalDocumentSymbolSupport": true, "symbolKind": kinds},
                "publishDiagnostics": {"relatedInformation": true, "tagSupport": {"valueSet": [1]}},
            },
        });
        editor.request("initialize", json!({"capabilities": capabilities, "rootUri": editor.uri("")})).unwrap();
        editor.notify("initialized", json!({}));
        editor
    }

    pub fn uninitialized(files: &[(&str, &str)]) -> Editor {
        let folder = tempfile::Builder::new().prefix("my gäme #").tempdir().unwrap();
        let mut command = Command::new(CUEWIRE);
        let mut server = command.args(["lsp", "--stdio"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut output, (sender, messages)) = (BufReader::new(server.stdout.take().unwrap()), channel());
        std::thread::spawn(move || {
            std::iter::from_fn(|| read(&mut output)).try_for_each(|message| sender.send(message))
        });
        let editor = Editor { folder, server, heard: Vec::new(), messages, buffers: HashMap::new(), count: 0 };
        files.iter().for_each(|(name, text)| editor.write(name, text));
        editor
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn uri(&self, name: &str) -> String {
        let path = self.path(name).display().to_string();
        format!("file://{}", path.replace(' ', "%20").replace('ä', "%C3%A4").replace('#', "%23"))
    }

    pub fn name_of(&self, uri: &Value) -> String {
        uri.as_str().unwrap().strip_prefix(&self.uri("")).unwrap().into()
    }

    pub fn write(&self, name: &str, text: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), text).unwrap();
    }

    /// From its buffer if it has one.
    pub fn text(&self, name: &str) -> String {
        let saved = || std::fs::read_to_string(self.path(name)).unwrap().trim_start_matches('\u{FEFF}').into();
        self.buffers.get(name).cloned().unwrap_or_else(saved)
    }

    pub fn cuewire(&self, args: &[&str]) -> Ran {
        cuewire_in(self.folder.path(), args)
    }

    pub fn send_bytes(&mut self, bytes: &[u8]) {
        self.server.stdin.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub fn send(&mut self, content: &str) {
        self.send_bytes(format!("Content-Length: {}\r\n\r\n{content}", content.len()).as_bytes());
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(&json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string());
    }

    /// The result, or the error.
    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, Value> {
        self.count += 1;
        self.send(&json!({"jsonrpc": "2.0", "id": self.count, "method": method, "params": params}).to_string());
        let response = self.response();
        assert_eq!(response["id"], self.count);
        assert!(response.get("result").is_some() != response.get("error").is_some(), "{response}");
        response.get("result").cloned().ok_or_else(|| response["error"].clone())
    }

    pub fn response(&mut self) -> Value {
        std::iter::repeat_with(|| self.next()).find(|message| message.get("method").is_none()).unwrap()
    }

    /// Opens a buffer with this text, or changes it.
    pub fn set(&mut self, name: &str, text: &str) {
        self.count += 1;
        let mut document = json!({"uri": self.uri(name), "version": self.count});
        if self.buffers.insert(name.into(), text.into()).is_some() {
            return self.notify(
                "textDocument/didChange",
                json!({"textDocument": document, "contentChanges": [{"text": text}]}),
            );
        }
        (document["text"], document["languageId"]) = (text.into(), "cuewire".into());
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
    }

    pub fn close(&mut self, name: &str) {
        self.buffers.remove(name);
        self.notify("textDocument/didClose", json!({"textDocument": {"uri": self.uri(name)}}));
    }

    /// The next that are sent for a file.
    pub fn diagnostics(&mut self, name: &str) -> Vec<Value> {
        let uri = self.uri(name);
        loop {
            match self.heard.iter().position(|message| message["params"]["uri"] == uri) {
                Some(found) => return self.heard.remove(found)["params"]["diagnostics"].as_array().unwrap().clone(),
                None => _ = self.next(),
            }
        }
    }

    /// Asks at the cursor in the first place where the file has `marked`.
    pub fn ask(&mut self, method: &str, name: &str, marked: &str, mut params: Value) -> Result<Value, Value> {
        let text = self.text(name);
        let start = text.find(&marked.replace(CURSOR, "")).unwrap_or_else(|| panic!("there is no `{marked}`"));
        params["position"] = position(&text, start + marked.find(CURSOR).unwrap());
        params["textDocument"] = json!({"uri": self.uri(name)});
        self.request(&format!("textDocument/{method}"), params)
    }

    /// The text of a range, as `file:line text`.
    pub fn shown(&self, name: &str, range: &Value) -> String {
        let text = self.text(name);
        let line = range["start"]["line"].as_u64().unwrap() + 1;
        format!("{name}:{line} {}", &text[offset(&text, &range["start"])..offset(&text, &range["end"])])
    }

    /// Edits a buffer, or else the file.
    pub fn apply(&mut self, name: &str, edits: &Value) {
        let (before, mut text) = (self.text(name), self.text(name));
        for edit in edits.as_array().unwrap().iter().rev() {
            let [start, end] = ["start", "end"].map(|end| offset(&before, &edit["range"][end]));
            text.replace_range(start..end, edit["newText"].as_str().unwrap());
        }
        if self.buffers.contains_key(name) { self.set(name, &text) } else { self.write(name, text) }
    }

    pub fn copy_in(&self, folder: &Path) {
        let files = std::fs::read_dir(folder).unwrap().map(Result::unwrap).filter(|file| file.path().is_file());
        files.for_each(|file| self.write(file.file_name().to_str().unwrap(), std::fs::read(file.path()).unwrap()));
    }

    fn next(&mut self) -> Value {
        let message = self.messages.recv_timeout(Duration::from_secs(120)).expect("the server is silent");
        assert_eq!(message["jsonrpc"], "2.0");
        self.heard.extend(message.get("method").map(|_| message.clone()));
        message
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        _ = self.server.kill();
        _ = self.server.wait();
    }
}

pub fn position(text: &str, offset: usize) -> Value {
    let line = text[..offset].rsplit('\n').next().unwrap();
    json!({"line": text[..offset].matches('\n').count(), "character": line.encode_utf16().count()})
}

fn offset(text: &str, position: &Value) -> usize {
    let [line, units] = ["line", "character"].map(|key| position[key].as_u64().unwrap() as usize);
    let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
    let before = String::from_utf16(&Vec::from_iter(text[start..].encode_utf16().take(units))).unwrap();
    assert!(!before.contains(['\r', '\n']), "{position} is past the end of its line");
    start + before.len()
}

fn read(output: &mut BufReader<impl Read>) -> Option<Value> {
    let mut header = String::new();
    while !header.ends_with("\r\n\r\n") {
        output.read_line(&mut header).ok().filter(|&count| count > 0)?;
    }
    let mut content = vec![0; header.strip_prefix("Content-Length: ").unwrap().trim().parse().unwrap()];
    output.read_exact(&mut content).ok()?;
    Some(serde_json::from_slice(&content).unwrap())
}
