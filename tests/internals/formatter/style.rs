//! What formatted text looks like.

use super::formatted;
use crate::common;

fn check(cases: &[(&str, &str)]) {
    let results = formatted(&Vec::from_iter(cases.iter().map(|(written, _)| written)));
    results.iter().zip(cases).for_each(|(result, (_, expected))| assert_eq!(result, expected));
}

#[test]
fn a_symbol_is_spaced_by_what_it_means_where_it_stands() {
    check(&[
        ("const A=- 1- -b*! c . d [ 0 ]", "const A = -1 - -b * !c.d[0]\n"),
        ("const A=a<b?(c):[d ;2]", "const A = a < b ? (c) : [d; 2]\n"),
        ("var a:list < string < 8 > ,N+1 >=[ ]", "var a: list<string<8>, N + 1> = []\n"),
        (
            "native fn f (a :object ?=none,ref b:[int;2])->[int;2]",
            "native fn f(a: object? = none, ref b: [int; 2]) -> [int; 2]\n",
        ),
        ("action A()->bool:Combat{return(true)}", "action A() -> bool : Combat { return (true) }\n"),
        ("fn f(){for i in - 1 ..= (n)step(2){} ;g (a :1)}", "fn f() { for i in -1..=(n) step (2) { }; g(a: 1) }\n"),
        ("fn f(){match(x){1,- 2=>g() ;_=>{}}}", "fn f() { match (x) { 1, -2 => g(); _ => { } } }\n"),
        ("on Hit queue (4)where(a){emit E ()to(b)}", "on Hit queue(4) where (a) { emit E() to (b) }\n"),
        ("tree T(){timeout (5){check(a)}}", "tree T() { timeout(5) { check (a) } }\n"),
        ("const A=\"a  { b+f( \"//\" ) }\"+@\"c  d\"", "const A = \"a  { b+f( \"//\" ) }\" + @\"c  d\"\n"),
    ]);
}

#[test]
fn lines_are_indented_by_their_brackets_and_by_what_they_go_on_from() {
    let expected = r#"script A {
  on Hit(by)
      where by == self &&
      by != none {
    if a &&
        b {
      total =
        first +
        second
    }
    // Or not.
    else
    {
      spawn B(links: [
        link(1,
          2),
        a +
          b,
        // No more.
      ]) on by
    }
    match x {
      1,
      2 =>
        if a {
          f()
        }
      -3 => {
        f()
      }
    }
  }
  fn f(
    a: int,
  ) -> int {
    return a
  }
}
struct S {
  a: int,
  b: int
  c: int
}
"#;
    check(&[(&expected.lines().map(str::trim).collect::<Vec<_>>().join("\n"), expected)]);
}

#[test]
fn blank_lines_are_kept_only_singly_and_between_things() {
    check(&[
        (
            "\n\nscript A { \t\n\n\tvar a = 1\n \n\n\n\tvar b = 2\n\n}\n\n\n",
            "script A {\n  var a = 1\n\n  var b = 2\n}\n",
        ),
        (" \n\n", ""),
        ("", ""),
    ]);
}

#[test]
fn comments_move_with_their_code_and_stay_in_their_column() {
    check(&[
        ("  //a  b  ", "//a  b\n"),
        ("var a=1+2  // x\nvar 名=1   // y\nvar c=1// z", "var a = 1 + 2  // x\nvar 名 = 1     // y\nvar c = 1 // z\n"),
        ("const A=f( /*a*/1/*b*/ ,2)", "const A = f(/*a*/ 1 /*b*/, 2)\n"),
        ("script A {\n\t/* a \n\t * b\n\n\t */\n}", "script A {\n  /* a\n   * b\n\n   */\n}\n"),
        ("script A {\n    /* a\nb */\n}", "script A {\n  /* a\nb */\n}\n"),
        ("var a=1/*\n*/var b=2", "var a = 1 /*\n*/ var b = 2\n"),
    ]);
}

#[test]
fn the_scripts_that_users_see_are_formatted() {
    // A folder that is a project stands for its sources alone, so the files are named one by one.
    let folders = ["examples", "library", "benches/workloads", "src/cli/template"];
    let files =
        folders.iter().flat_map(|folder| common::files_in(folder, "cw")).chain(common::files_in("examples", "cwg"));
    let args = Vec::from_iter(["fmt".into(), "--check".into()].into_iter().chain(files));
    let ran = common::cuewire_in(common::root(), &args);
    assert_eq!(ran.status, 0, "{}{}", ran.stdout, ran.stderr);
}
