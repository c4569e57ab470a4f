//! The life of a session, and which function answers each message.

use super::client::Client;
use super::program::{Cursor, Program};
use super::text::{Position, Range};
use super::workspace::Workspace;
use super::{completion, diagnostics, formatting, navigation, outline, rename};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;
const METHOD_NOT_FOUND: i32 = -32601;
const INVALID_PARAMS: i32 = -32602;
const INTERNAL_ERROR: i32 = -32603;
const NOT_INITIALIZED: i32 = -32002;
const REQUEST_FAILED: i32 = -32803;

const BUG: &str = "this is a bug in Cuewire; the language server's log has more";
/// Scripts, the project file, and scenes.
const WATCHED: &str = "**/*.{cw,cwg,toml,gltf,glb,json,csv,tsv}";

/// An error's code and message.
type Refusal = (i32, String);

#[derive(Default)]
pub(super) struct Server {
    pub outbox: Vec<Value>,
    pub is_shut_down: bool,
    pub has_exited: bool,
    is_initialized: bool,
    client: Client,
    workspace: Workspace,
    published: diagnostics::Published,
    /// Something may have changed since diagnostics were sent.
    is_stale: bool,
}

impl Server {
    pub fn receive(&mut self, message: Result<Value, String>) {
        let message = match message {
            Ok(message) => message,
            Err(why) => return self.respond(&Value::Null, Err((PARSE_ERROR, why))),
        };
        let (params, is_response) = (&message["params"], message.get("result").or(message.get("error")).is_some());
        let id = Some(&message["id"]).filter(|id| id.is_number() || id.is_string());
        match (message["method"].as_str(), id) {
            (Some(method), Some(id)) => {
                let answer = self.guarded(|server| server.request(method, params));
                self.respond(id, answer);
            }
            (Some(method), None) if message.get("id").is_none() => {
                if let Err((_, why)) = self.guarded(|server| server.notification(method, params)) {
                    self.notify("window/logMessage", json!({"type": 1, "message": format!("{method}: {why}")}));
                }
            }
            (None, _) if is_response => {}
            _ => {
                let why = "a request needs a `method`, and an `id` that is a number or a string";
                self.respond(id.unwrap_or(&Value::Null), Err((INVALID_REQUEST, why.into())));
            }
        }
    }

    pub fn publish_diagnostics(&mut self) {
        if !std::mem::take(&mut self.is_stale) || self.is_shut_down {
            return;
        }
        match self.guarded(|server| Ok(server.published.update(&server.workspace.programs(), &server.client))) {
            Ok(all) => all.into_iter().for_each(|params| self.notify("textDocument/publishDiagnostics", params)),
            Err((_, why)) => self.notify("window/logMessage", json!({"type": 1, "message": why})),
        }
    }

    /// A bug in the compiler must not cost the editor its server.
    fn guarded<T>(&mut self, work: impl FnOnce(&mut Server) -> Result<T, Refusal>) -> Result<T, Refusal> {
        catch_unwind(AssertUnwindSafe(|| work(self))).unwrap_or_else(|_| Err((INTERNAL_ERROR, BUG.into())))
    }

    fn request(&mut self, method: &str, params: &Value) -> Result<Value, Refusal> {
        let failed = |why: String| (REQUEST_FAILED, why);
        Ok(match method {
            _ if self.is_shut_down => return Err((INVALID_REQUEST, "the server has been shut down".into())),
            "initialize" if self.is_initialized => return Err((INVALID_REQUEST, "`initialize` comes once".into())),
            "initialize" => self.initialize(params),
            _ if !self.is_initialized => return Err((NOT_INITIALIZED, "`initialize` comes first".into())),
            "shutdown" => {
                self.is_shut_down = true;
                Value::Null
            }
            "textDocument/completion" => {
                completion::complete(&self.cursor(params)?, params["context"]["triggerKind"] == 2, &self.client)
            }
            "textDocument/hover" => navigation::hover(&self.cursor(params)?, &self.client).into(),
            "textDocument/definition" => navigation::definition(&self.cursor(params)?).into(),
            "textDocument/references" => {
                navigation::references(&self.cursor(params)?, params["context"]["includeDeclaration"] == true)
            }
            "textDocument/documentHighlight" => navigation::highlights(&self.cursor(params)?),
            "textDocument/prepareRename" => rename::prepare(&self.cursor(params)?).map_err(failed)?,
            "textDocument/rename" => {
                let (cursor, name) = (self.cursor(params)?, field::<String>(params, "/newName")?);
                let (edit, warning) = rename::rename(&cursor, &name, &self.client).map_err(failed)?;
                if let Some(warning) = warning {
                    self.notify("window/showMessage", json!({"type": 2, "message": warning}));
                }
                edit
            }
            "textDocument/documentSymbol" => {
                let (program, file) = self.document(params)?;
                outline::of_file(&program, file, &self.client)
            }
            "workspace/symbol" => {
                outline::search(&self.workspace.programs(), &field::<String>(params, "/query")?, &self.client)
            }
            "textDocument/formatting" => {
                let (program, file) = self.document(params)?;
                formatting::format(&program, file).map_err(failed)?
            }
            _ => return Err((METHOD_NOT_FOUND, format!("this server has no method `{method}`"))),
        })
    }

    fn notification(&mut self, method: &str, params: &Value) -> Result<(), Refusal> {
        let uri = || field::<String>(params, "/textDocument/uri");
        let version = params["textDocument"]["version"].as_i64();
        match method {
            "exit" => self.has_exited = true,
            _ if !self.is_initialized || self.is_shut_down => return Ok(()),
            "initialized" => self.watch_files(),
            "textDocument/didOpen" => self.workspace.open(uri()?, version, field(params, "/textDocument/text")?),
            "textDocument/didChange" => {
                let change = |change: &Value| -> Result<(Option<Range>, String), Refusal> {
                    Ok((field(change, "/range")?, field(change, "/text")?))
                };
                let changes: Vec<Value> = field(params, "/contentChanges")?;
                let changes = changes.iter().map(change).collect::<Result<_, _>>()?;
                self.workspace.change(&uri()?, version, changes).map_err(|why| (INVALID_PARAMS, why))?;
            }
            "textDocument/didClose" => self.workspace.close(&uri()?),
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => {}
            _ => return Ok(()),
        }
        self.is_stale = true;
        Ok(())
    }

    fn initialize(&mut self, params: &Value) -> Value {
        (self.client, self.is_initialized) = (Client(params["capabilities"].clone()), true);
        let folders = params["workspaceFolders"].as_array().into_iter().flatten().map(|folder| &folder["uri"]);
        folders.chain([&params["rootUri"]]).filter_map(Value::as_str).for_each(|uri| self.workspace.add_folder(uri));
        let prepares = self.client.can("/textDocument/rename/prepareSupport");
        json!({
            "serverInfo": {"name": "cuewire", "version": env!("CARGO_PKG_VERSION")},
            "capabilities": {
                "positionEncoding": "utf-16",
                // Whole texts, so that the two sides can never drift apart.
                "textDocumentSync": {"openClose": true, "change": 1, "save": {"includeText": false}},
                "completionProvider": {"triggerCharacters": [".", "@", "\"", "/"]},
                "hoverProvider": true,
                "definitionProvider": true,
                "referencesProvider": true,
                "documentHighlightProvider": true,
                "renameProvider": if prepares { json!({"prepareProvider": true}) } else { json!(true) },
                "documentSymbolProvider": true,
                "workspaceSymbolProvider": true,
                "documentFormattingProvider": true,
            },
        })
    }

    fn watch_files(&mut self) {
        if self.client.can("/workspace/didChangeWatchedFiles/dynamicRegistration") {
            let options = json!({"watchers": [{"globPattern": WATCHED}]});
            let watch = json!({"id": "files", "method": "workspace/didChangeWatchedFiles", "registerOptions": options});
            let params = json!({"registrations": [watch]});
            self.outbox
                .push(json!({"jsonrpc": "2.0", "id": 1, "method": "client/registerCapability", "params": params}));
        }
    }

    fn document(&mut self, params: &Value) -> Result<(Rc<Program>, u32), Refusal> {
        let uri: String = field(params, "/textDocument/uri")?;
        // The disk is read again, and an editor that watches no files has not said that it changed.
        self.is_stale = true;
        self.workspace.program_of(&uri).ok_or((REQUEST_FAILED, format!("`{uri}` is not open, and cannot be read")))
    }

    fn cursor(&mut self, params: &Value) -> Result<Cursor, Refusal> {
        let position: Position = field(params, "/position")?;
        self.document(params).map(|(program, file)| Cursor::new(program, file, position))
    }

    fn respond(&mut self, id: &Value, answer: Result<Value, Refusal>) {
        self.outbox.push(match answer {
            Ok(result) => json!({"jsonrpc": "2.0", "id": id, "result": result}),
            Err((code, message)) => json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}}),
        });
    }

    fn notify(&mut self, method: &str, params: Value) {
        self.outbox.push(json!({"jsonrpc": "2.0", "method": method, "params": params}));
    }
}

fn field<T: DeserializeOwned>(params: &Value, path: &str) -> Result<T, Refusal> {
    T::deserialize(params.pointer(path).unwrap_or(&Value::Null))
        .map_err(|cause| (INVALID_PARAMS, format!("in `{}`: {cause}", path[1..].replace('/', "."))))
}
