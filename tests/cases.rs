//! Runs every case in `tests/cases` on every route.

mod common;

use common::case::{ROUTES, Route, failure};
use rayon::prelude::*;

#[test]
fn every_case_passes_on_every_route() {
    let cases = common::files_in("tests/cases", "cw");
    let runs: Vec<_> = cases.iter().flat_map(|case| ROUTES.map(|route| (case, route))).collect();
    let problem = |&(case, route): &(&std::path::PathBuf, Route)| {
        failure(&std::fs::read_to_string(case).unwrap(), route).map(|problem| format!("{} {problem}", case.display()))
    };
    let failures: Vec<String> = runs.par_iter().filter_map(problem).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n\n"));
}

#[test]
fn a_case_can_fail_in_each_way() {
    let fails = |body: &str| failure(&format!("script Main {{ on Start {{ {body}\n}} }}"), Route::Jit).is_some();
    assert!(!fails("print(1) //> 1"));
    assert!(fails("print(1) //> 2"));
    assert!(fails("print(1)"));
    assert!(fails("assert(false)"));
    assert!(fails("assert(true) //! fault assert"));
    assert!(fails("let _fine = 1 //! error"));
}
