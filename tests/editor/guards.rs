//! Who may ask, and which files can be reached.

use crate::common::{cuewire_in, files_in, root};
use crate::served::{Served, folder_with};
use serde_json::json;

const EMPTY: &[u8] = br#"{"cuewire_graph": 1}"#;

#[test]
fn a_request_needs_the_token_and_the_editors_own_host_and_origin() {
    let folder = folder_with(&[("a.cwg", EMPTY)]);
    let served = Served::start(folder.path());
    let (host, token) = (&*served.host, &*served.token);
    assert!(host.starts_with("127.0.0.1:") && token.len() == 32);
    let status = |host: &str, token: &str, origin: &str| {
        let head = format!("POST /api/project HTTP/1.1\r\nHost: {host}\r\nAuthorization: Bearer {token}\r\n{origin}");
        served.send(&format!("{head}Content-Length: 2\r\n\r\n{{}}")).0
    };
    assert_eq!(status(host, token, &format!("Origin: http://{host}\r\n")), 200);
    assert_eq!(["", &token[1..], &token[..31], &"0".repeat(32)].map(|token| status(host, token, "")), [401; 4]);
    assert_eq!(status(&host.replace("127.0.0.1", "other.example"), token, ""), 403);
    for origin in ["null", "http://other.example", "http://127.0.0.1:1", &format!("https://{host}")] {
        assert_eq!(status(host, token, &format!("Origin: {origin}\r\n")), 403, "{origin}");
    }
    assert_eq!(served.send(&format!("GET /api/project HTTP/1.1\r\nHost: {host}\r\n\r\n")).0, 401);
    assert_eq!(served.send("hello\r\n\r\n").0, 400);
    assert_eq!(
        served.send(&format!("POST /api/keep HTTP/1.1\r\nHost: {host}\r\nContent-Length: 999999999\r\n\r\n")).0,
        413
    );
}

#[test]
fn the_page_is_built_in_whole_and_no_other_file_is_served() {
    let folder = folder_with(&[("a.cwg", EMPTY)]);
    let served = Served::start(folder.path());
    let get = |path: &str| served.send(&format!("GET /{path} HTTP/1.1\r\nHost: {}\r\n\r\n", served.host));
    for file in ["js", "css", "html", "svg"].into_iter().flat_map(|extension| files_in("editor/src", extension)) {
        let name = file.strip_prefix(root().join("editor/src")).unwrap().to_str().unwrap();
        // The types are only comments.
        assert!(name == "types.js" || get(name).1.ends_with(&std::fs::read_to_string(&file).unwrap()), "{name}");
    }
    assert!(get("").1.contains("Content-Security-Policy: default-src 'none'"));
    assert_eq!(["a.cwg", "../a.cwg", ".cuewire/.gitignore"].map(|path| get(path).0), [404; 3]);
}

#[test]
fn only_the_projects_scripts_are_read_and_written() {
    let folder = folder_with(&[
        ("outside.cwg", EMPTY),
        ("game/cuewire.toml", b"sources = [\"scripts\"]"),
        ("game/other.cwg", EMPTY),
        ("game/scripts/a.cw", b"script Main {}"),
        ("game/scripts/notes.txt", b"secret"),
    ]);
    let (served, outside) = (Served::start(&folder.path().join("game")), folder.path().join("outside.cwg"));
    let graph = json!({"cuewire_graph": 1, "nodes": {"a": {"type": "comment"}}});
    let others = ["../outside.cwg", "scripts/../../new.cwg", outside.to_str().unwrap(), "other.cwg", "cuewire.toml"];
    for path in others.into_iter().chain(["scripts/notes.txt", "scripts/.git/a.cwg", "scripts/new.cw", ""]) {
        for request in ["open", "keep", "save", "compare", "merge", "revisions", "report"] {
            let refusal = served.try_ask(request, json!({"path": path, "graph": graph, "base": ""})).unwrap_err();
            assert!(refusal.contains("is no script of this project"), "{request} {path}: {refusal}");
        }
    }
    assert!(served.try_ask("save", json!({"path": "scripts/a.cw", "graph": graph})).unwrap_err().contains("is text"));
    assert_eq!(served.ask("save", json!({"path": "scripts/more/é b.cwg", "graph": graph}))["is_saved"], true);
    assert!(std::fs::read(outside).unwrap() == EMPTY && !folder.path().join("new.cwg").exists());
}

#[test]
fn a_second_editor_of_a_project_leads_to_the_first() {
    let folder = folder_with(&[("cuewire.toml", b""), ("scripts/a.cwg", EMPTY)]);
    let served = Served::start(&folder.path().join("scripts/a.cwg"));
    assert_eq!(served.ask("project", json!({}))["first"], "scripts/a.cwg");
    let second = cuewire_in(&folder.path().join("scripts"), &["edit", "--no-browser"]);
    assert_eq!((second.status, second.stdout.trim()), (0, &*served.address));
    let missing = cuewire_in(folder.path(), &["edit", "--no-browser", "nothing"]);
    assert_eq!(
        (missing.status, &*missing.stderr),
        (1, "error: cannot read `nothing`: there is no such file or folder\n")
    );
}
