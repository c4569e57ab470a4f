//! The state of a world after a frame, as records.

use super::record::Record;
use crate::ir::{Shape, Type, Types};
use cuewire_runtime::internal::probe;
use cuewire_runtime::internal::types::TEXT_START;
use cuewire_runtime::{Object, Stage, Value};
use std::hash::{DefaultHasher, Hasher};

/// A larger value is recorded by its hash, since printing it would take most of a trial's time.
const MAX_BYTES_PRINTED: usize = 1024;

/// Gives how many bytes of variables there were.
pub(super) fn look_at(stage: &Stage, types: &Types, mut record: impl FnMut(Record)) -> usize {
    let mut bytes_seen = 0;
    probe::for_each_variable(stage, |variable| {
        let owner =
            variable.owner.map(|(script, _, object)| (script.into(), stage.path(object).unwrap_or("none").into()));
        let (script, object) = owner.unwrap_or_default();
        let value = if variable.bytes.len() <= MAX_BYTES_PRINTED {
            variable.value.to_string()
        } else {
            let mut hasher = DefaultHasher::new();
            hash(types, variable.ty, variable.bytes, &mut hasher);
            format!("a value whose hash is {:016x}", hasher.finish())
        };
        bytes_seen += variable.bytes.len();
        record(Record::Variable { script, object, name: variable.name.into(), value });
    });
    let mut standing = |script: &str, object: Object, how: String| {
        record(Record::Standing(format!("`{script}` on {} {how}", stage.path(object).unwrap_or("none"))))
    };
    stage.for_each_state(|at| standing(at.script, at.object, format!("in the state `{}.{}`", at.embed_path, at.state)));
    stage.for_each_wait(|wait| standing(wait.script, wait.object, format!("waiting for {}", wait.what)));
    let (counts, memory) = (stage.counts(), stage.memory());
    let others = format!(
        "listeners: {}, handlers run: {}, instances: {}, queued: {}",
        counts.listeners, counts.handlers_run, memory.instances, memory.queued
    );
    record(Record::Totals { spent: counts.budget_spent, events: counts.events, others });
    bytes_seen
}

/// Leaves out what no script can see: padding, the unused part of a list or string, and which NaN it is.
fn hash(types: &Types, ty: Type, bytes: &[u8], hasher: &mut DefaultHasher) {
    let mut decimal = |value: f64| hasher.write_u64(if value.is_nan() { u64::MAX } else { value.to_bits() });
    match (&types[ty].shape, types.items(ty)) {
        (Shape::Float, _) => decimal(f32::read(bytes).into()),
        (Shape::Double, _) => decimal(f64::read(bytes)),
        (Shape::Vec3, _) => <[f32; 3]>::read(bytes).into_iter().for_each(|axis| decimal(axis.into())),
        (Shape::Text { .. }, _) => hasher.write(&bytes[..TEXT_START as usize + i32::read(bytes) as usize]),
        (Shape::Struct { fields, .. }, _) => {
            fields.iter().for_each(|field| hash(types, field.ty, &bytes[field.offset as usize..], hasher))
        }
        (_, Some(items)) => {
            let len = if items.is_list { i32::read(bytes) as u32 } else { items.capacity };
            let in_use = &bytes[items.start as usize..][..(len * items.stride) as usize];
            hasher.write_u32(len);
            if types.is_passed_by_address(items.item) || items.item.is_decimal() {
                in_use.chunks(items.stride as usize).for_each(|item| hash(types, items.item, item, hasher));
            } else {
                hasher.write(in_use);
            }
        }
        _ => hasher.write(&bytes[..types[ty].size as usize]),
    }
}
