//! The graph editor's server. The page in `editor/` holds the graph being edited; all that needs the compiler, the
//! project's files or a game is asked of this.

mod address;
mod drafts;
mod faces;
mod game;
mod git;
mod http;
mod page;
mod program;
mod report;
mod requests;
mod search;
mod transit;
mod versions;
mod workspace;

use address::Claim;
use game::Games;
use http::{Request, Response};
use std::net::TcpListener;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use workspace::Workspace;

/// What comes of opening a project.
pub(crate) enum Opened {
    Here(Server),
    /// Another process is its editor, at this address.
    Elsewhere(String),
}

pub(crate) struct Server {
    pub address: String,
    listener: TcpListener,
    editor: Arc<Editor>,
    _claim: Option<Claim>,
}

struct Editor {
    port: u16,
    token: String,
    workspace: Mutex<Workspace>,
    games: Mutex<Games>,
}

pub(crate) fn open(path: &Path, port: Option<u16>) -> Result<Opened, String> {
    let workspace = Workspace::open(path)?;
    let claim = match Claim::take(&workspace) {
        Ok(claim) => claim,
        Err(address) => return Ok(Opened::Elsewhere(address)),
    };
    let (listener, token) = (address::listen(&workspace, port)?, crate::debug::server::new_token()?);
    let port = listener.local_addr().map_err(|error| error.to_string())?.port();
    // A browser sends no fragment to any server, and keeps none in a `Referer`.
    let address = format!("http://127.0.0.1:{port}/#token={token}");
    claim.iter().for_each(|claim| claim.publish(&address));
    let editor = Arc::new(Editor { port, token, workspace: workspace.into(), games: Mutex::default() });
    Ok(Opened::Here(Server { address, listener, editor, _claim: claim }))
}

impl Server {
    /// Until Ctrl-C, which also ends a game that it has started.
    pub fn run(self) {
        let editor = self.editor.clone();
        _ = ctrlc::set_handler(move || {
            *locked(&editor.games) = Games::default();
            std::process::exit(0);
        });
        http::serve(&self.listener, &*self.editor);
    }
}

impl http::Site for Editor {
    fn refusal(&self, request: &Request) -> Option<Response> {
        let is_own = |host: &str| ["127.0.0.1", "localhost"].iter().any(|name| host == format!("{name}:{}", self.port));
        let origin = request.header("origin").map(|origin| origin.strip_prefix("http://").unwrap_or_default());
        // Another site's name may be made to lead here, and then its pages would count as the editor's own.
        if !request.header("host").is_some_and(is_own) || !origin.is_none_or(is_own) {
            return Some(Response::error(403, "only the editor's own page may ask this"));
        }
        let token = request.header("authorization").and_then(|given| given.strip_prefix("Bearer ")).unwrap_or_default();
        match (&*request.method, request.path.starts_with("/api/")) {
            ("GET", false) if request.length == 0 => None,
            ("POST", true) if crate::debug::server::is_same_secret(token, &self.token) => None,
            (_, true) => Some(Response::error(401, "this needs the token in the address that `cuewire edit` prints")),
            (_, false) => Some(Response::error(405, "the page's files can only be read")),
        }
    }

    fn answer(&self, request: &Request, body: &[u8]) -> Response {
        match request.path.strip_prefix("/api/") {
            Some(name) => requests::answer(self, name, body),
            None => page::file(&request.path).unwrap_or_else(|| Response::error(404, "the editor has no such file")),
        }
    }
}

/// A request that panics must not take the others with it, least of all a save.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
