//! The life of a session, and messages that are wrong.

use crate::editor::Editor;
use serde_json::{Value, json};

fn code(answer: Result<Value, Value>) -> Value {
    answer.unwrap_err()["code"].clone()
}

#[test]
fn a_session_starts_and_ends_in_order() {
    let mut editor = Editor::uninitialized(&[]);
    assert_eq!(code(editor.request("workspace/symbol", json!({"query": ""}))), -32002);
    let watches = json!({"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": true}}});
    let result = editor.request("initialize", json!({"capabilities": watches, "rootUri": null})).unwrap();
    assert_eq!(result["capabilities"]["renameProvider"], true, "options are only for a client that prepares");
    editor.notify("initialized", json!({}));
    assert_eq!(code(editor.request("initialize", json!({}))), -32600);
    assert_eq!(editor.heard[0]["params"]["registrations"][0]["method"], "workspace/didChangeWatchedFiles");
    editor.send(r#"{"jsonrpc": "2.0", "id": 1, "result": null}"#);
    assert_eq!(editor.request("shutdown", Value::Null), Ok(Value::Null));
    assert_eq!(code(editor.request("workspace/symbol", json!({"query": ""}))), -32600);
    editor.notify("exit", Value::Null);
    assert_eq!(editor.server.wait().unwrap().code(), Some(0));
}

#[test]
fn leaving_with_no_shutdown_is_a_failure() {
    let [mut exits, mut hangs_up] = [(); 2].map(|()| Editor::with(&[]));
    exits.notify("exit", Value::Null);
    hangs_up.send_bytes(b"Content-Length: 99999999999999\r\n\r\n{");
    assert_eq!([&mut exits, &mut hangs_up].map(|editor| editor.server.wait().unwrap().code()), [Some(1); 2]);
}

#[test]
fn a_bad_message_gets_an_error_and_the_session_goes_on() {
    let mut editor = Editor::with(&[("a.cw", "const A = 1")]);
    for (content, code) in
        [("{", -32700), ("", -32700), ("[]", -32600), ("7", -32600), (r#"{"id": [], "method": "a"}"#, -32600)]
    {
        editor.send(content);
        let response = editor.response();
        assert_eq!((&response["id"], &response["error"]["code"]), (&Value::Null, &json!(code)), "{content}");
    }
    editor.send_bytes(b"Content-Length: many\r\n\r\n{}");
    assert_eq!(editor.response()["error"]["code"], -32700);
    editor.notify("$/cancelRequest", json!({"id": 1}));
    editor.notify("textDocument/didOpen", json!({"textDocument": 3}));
    assert_eq!(code(editor.request("$/unknown", json!({}))), -32601);
    assert_eq!(editor.heard[0]["method"], "window/logMessage");
    let at = |uri: &str, line: i64| json!({"textDocument": {"uri": uri}, "position": {"line": line, "character": 999}});
    assert_eq!(code(editor.request("textDocument/hover", at(&editor.uri("a.cw"), -1))), -32602);
    assert_eq!(code(editor.request("textDocument/hover", at(&editor.uri("none.cw"), 0))), -32803);
    assert_eq!(code(editor.request("textDocument/hover", at("é%", 0))), -32803);
    assert_eq!(editor.request("textDocument/hover", at(&editor.uri("a.cw"), 999)), Ok(Value::Null));

    editor.set("a.cw", "const A = 1");
    let content = r#"{"jsonrpc": "2.0", "id": "x", "method": "workspace/symbol", "params": {"query": "a"}}"#;
    let header =
        format!("content-length: {}\r\nContent-Type: application/vscode-jsonrpc; charset=utf-8", content.len());
    editor.send_bytes(format!("{header}\r\n\r\n{content}").as_bytes());
    let response = editor.response();
    assert_eq!((&response["id"], &response["result"][0]["name"]), (&json!("x"), &json!("A")));
}

#[test]
fn changes_by_range_and_halves_of_characters_are_counted_in_utf16() {
    let mut editor = Editor::with(&[]);
    let document =
        json!({"uri": editor.uri("a.cw"), "version": 1, "text": "const A = \"😀HALF\"; const B = x;\rconst C = 1\n"});
    let open = json!({"method": "textDocument/didOpen", "params": {"textDocument": document}});
    editor.send(&open.to_string().replace("HALF", r"\ud83d"));
    assert_eq!(editor.diagnostics("a.cw")[0]["range"]["start"], json!({"line": 0, "character": 27}));
    let change = |line: u32, start: u32, end: u32, text: &str| json!({"range": {"start": {"line": line, "character": start}, "end": {"line": line, "character": end}}, "text": text});
    let changes = [change(0, 27, 99, "A\n"), change(2, 10, 11, "y")];
    editor.notify("textDocument/didChange", json!({"textDocument": document, "contentChanges": changes}));
    let errors = editor.diagnostics("a.cw");
    assert_eq!((errors.len(), &errors[0]["range"]["start"]), (1, &json!({"line": 2, "character": 10})));
}

#[test]
fn a_client_with_no_capabilities_gets_the_oldest_forms() {
    let mut editor = Editor::uninitialized(&[("a.cw", "event Hit\nscript A { on Hit { } }")]);
    editor.request("initialize", json!({"capabilities": {}})).unwrap();
    let symbols = editor.ask("documentSymbol", "a.cw", "‸", json!({})).unwrap();
    assert_eq!((&symbols[0]["kind"], &symbols[2]["containerName"]), (&json!(12), &json!("A")));
    let hover = editor.ask("hover", "a.cw", "on ‸Hit", json!({})).unwrap();
    assert_eq!(hover["contents"], json!({"kind": "plaintext", "value": "event Hit()"}));
    let edit = editor.ask("rename", "a.cw", "on ‸Hit", json!({"newName": "Hurt"})).unwrap();
    assert_eq!(edit["changes"][editor.uri("a.cw")].as_array().unwrap().len(), 2);
}

#[test]
fn every_request_is_answered_at_every_stage_of_typing() {
    let whole = "\u{FEFF}enum É { Ä }\r\nscript A { /* 😀 */ var p = [É.Ä]\r\n  on Tick(dt) { print(\"é{p[0]}\\\"{@\"a b\"}\") }\r\n}";
    let mut editor = Editor::with(&[]);
    for (end, _) in whole.char_indices() {
        editor.set("a.cw", &whole[..end]);
        for method in ["completion", "hover", "definition", "references", "documentSymbol", "rename", "formatting"] {
            let answer = editor.ask(method, "a.cw", &format!("{}‸", &whole[..end]), json!({"newName": "z"}));
            let may_refuse = matches!(method, "rename" | "formatting");
            assert!(
                answer.as_ref().map_or_else(|error| may_refuse && error["code"] == -32803, |_| true),
                "{method} at {end}: {answer:?}"
            );
        }
    }
}
