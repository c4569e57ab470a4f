//! The calls that show behaviour trees.
#![allow(unsafe_code)]

use super::time::TEXT_BYTES;
use super::world::Handle;
use super::{CText, Status, is_null};
use crate::value::{Instance, Object};
use std::ffi::{c_char, c_void};

#[repr(C)]
struct CTreeNode {
    script: *const c_char,
    label: *const c_char,
    status: *const c_char,
    file: *const c_char,
    embed_path: *const c_char,
    node: *const c_char,
    instance: Instance,
    object: Object,
    frames_ago: u64,
    depth: u32,
    line: u32,
    column: u32,
}

#[unsafe(no_mangle)]
extern "C" fn cw_trace_trees(world: Handle, is_on: i32) -> Status {
    world.with_stage(&|stage| {
        stage.trace_trees(is_on != 0);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn cw_for_each_tree_node(
    world: Handle,
    visit: Option<extern "C" fn(*mut c_void, &CTreeNode)>,
    user: *mut c_void,
) -> Status {
    world.with_stage(&|stage| {
        let visit = visit.ok_or_else(|| is_null("visit"))?;
        stage.for_each_tree_node(|shown| {
            let crate::TreeNode { instance, object, frames_ago, depth, place, .. } = *shown;
            let texts = [shown.script, shown.label, shown.status.word(), place.file, place.embed_path, place.node];
            let texts = texts.map(CText::<TEXT_BYTES>::new);
            let [script, label, status, file, embed_path, node] = texts.each_ref().map(CText::as_ptr);
            let (line, column) = (place.line, place.column);
            visit(
                user,
                &CTreeNode {
                    script,
                    label,
                    status,
                    file,
                    embed_path,
                    node,
                    instance,
                    object,
                    frames_ago,
                    depth,
                    line,
                    column,
                },
            );
        });
        Ok(())
    })
}
