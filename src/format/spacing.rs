//! Whether a space goes between two pieces on a line.

use crate::syntax::{Piece, Role};

pub(super) fn has_space(left: &Piece<'_>, right: &Piece<'_>) -> bool {
    match (left.text, right.text) {
        ("{", _) => true,
        _ if right.role == Role::Comment => !opens_list(left) || right.text.starts_with("//"),
        (_, "," | ";" | ")" | "]") => false,
        _ if left.role == Role::Comment => true,
        _ => !clings_to_next(left) && !clings_to_last(right),
    }
}

fn opens_list(piece: &Piece<'_>) -> bool {
    matches!(piece.text, "(" | "[")
}

fn clings_to_next(piece: &Piece<'_>) -> bool {
    match piece.role {
        Role::Prefix => true,
        Role::Angle => piece.text == "<",
        _ => opens_list(piece) || matches!(piece.text, "." | ".." | "..="),
    }
}

fn clings_to_last(piece: &Piece<'_>) -> bool {
    match piece.role {
        Role::Angle => true,
        Role::Apart => false,
        _ => opens_list(piece) || matches!(piece.text, "." | ".." | "..=" | ":" | "?"),
    }
}
