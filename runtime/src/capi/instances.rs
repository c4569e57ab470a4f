//! The calls on events, objects and instances, which natives may make too.
#![allow(unsafe_code)]

use super::world::Handle;
use super::{CString, Items, Out, Status, status, write_string};
use crate::error::{Error, ErrorKind};
use crate::program::data::text_of;
use crate::program::types::{Shape, TypeInfo};
use crate::stage::Stage;
use crate::state::queue;
use crate::value::{Argument, Instance, Object, type_mismatch};
use std::ffi::c_char;

pub(super) const NOT_URGENT: u32 = 1;

#[repr(C)]
struct CParam {
    name: CString,
    ty: CString,
    value: Items<u8>,
    size: usize,
}

/// An event's struct.
struct Fields(Items<u8>, usize);

impl Argument for Fields {
    fn fill(&self, info: &TypeInfo, room: &mut [u8]) -> Result<(), Error> {
        if self.1 == 0 && matches!(&info.shape, Shape::Struct { fields, .. } if fields.is_empty()) {
            return Ok(());
        }
        check_size(info, self.1)?;
        self.0.get(self.1, "fields").map(|bytes| room.copy_from_slice(bytes))
    }
}

impl Argument for CParam {
    fn fill(&self, info: &TypeInfo, room: &mut [u8]) -> Result<(), Error> {
        if let Some(capacity) = plain_text_capacity(info, self.ty)? {
            return write_string(CString(self.value.0.cast()).get("value")?, capacity, room);
        }
        check_size(info, self.size)?;
        self.value.get(self.size, "value").map(|bytes| room.copy_from_slice(bytes))
    }
}

/// Checks the type that C gave. For "string", which stands for plain text, gives the variable's capacity.
fn plain_text_capacity(info: &TypeInfo, ty: CString) -> Result<Option<u32>, Error> {
    match (ty.get("type")?, &info.shape) {
        ("string", Shape::Text { capacity }) => Ok(Some(*capacity)),
        (ty, _) if ty == info.signature => Ok(None),
        (ty, _) => Err(type_mismatch(info, ty)),
    }
}

fn check_size(info: &TypeInfo, size: usize) -> Result<(), Error> {
    if size == info.size as usize {
        return Ok(());
    }
    Err(Error::new(
        ErrorKind::Mismatch,
        format!("the size of `{}` is {}, but the host gave {size}", info.signature, info.size),
    ))
}

fn post(world: Handle, event: u32, to: Option<Object>, fields: Fields) -> Status {
    status(|| match world.get()?.stage_if_inside() {
        Some(stage) => stage.post_fields(event, to, &fields),
        None => world.get()?.mailbox.post(event, to, &fields),
    })
}

#[unsafe(no_mangle)]
extern "C" fn cw_post(world: Handle, event: u32, fields: Items<u8>, size: usize) -> Status {
    post(world, event, None, Fields(fields, size))
}

#[unsafe(no_mangle)]
extern "C" fn cw_post_to(world: Handle, to: Object, event: u32, fields: Items<u8>, size: usize) -> Status {
    post(world, event, Some(to), Fields(fields, size))
}

#[unsafe(no_mangle)]
extern "C" fn cw_add_object(world: Handle, path: CString, id: u64, out: Out<Object>) -> Status {
    world.with_stage(&|stage| stage.add_object(path.or_empty("path")?, id).map(|object| out.set_if_wanted(object)))
}

#[unsafe(no_mangle)]
extern "C" fn cw_add_object_with_guid(
    world: Handle,
    path: CString,
    guid: CString,
    id: u64,
    out: Out<Object>,
) -> Status {
    world.with_stage(&|stage| {
        let added = stage.add_object_with_guid(path.or_empty("path")?, guid.or_empty("guid")?, id);
        added.map(|object| out.set_if_wanted(object))
    })
}

#[unsafe(no_mangle)]
extern "C" fn cw_move_object(world: Handle, object: Object, path: CString) -> Status {
    world.with_stage(&|stage| stage.move_object(object, path.or_empty("path")?))
}

#[unsafe(no_mangle)]
extern "C" fn cw_object_at(world: Handle, path: CString, out: Out<Object>) -> Status {
    let missing = Error::fixed(ErrorKind::NotFound, "there is no object at that path");
    world.with_stage(&|stage| out.set(|| stage.object_at(path.get("path")?)?.ok_or(missing.clone())))
}

#[unsafe(no_mangle)]
extern "C" fn cw_object_id(world: Handle, object: Object, out: Out<u64>) -> Status {
    world.with_stage(&|stage| out.set(|| stage.id(object).ok_or(Error::STALE_OBJECT)))
}

#[unsafe(no_mangle)]
extern "C" fn cw_object_path(world: Handle, object: Object, out: Out<*const c_char>) -> Status {
    world.with_stage(&|stage| out.set(|| stored_text(stage, object, stage.path(object))))
}

#[unsafe(no_mangle)]
extern "C" fn cw_object_guid(world: Handle, object: Object, out: Out<*const c_char>) -> Status {
    world.with_stage(&|stage| out.set(|| stored_text(stage, object, stage.guid(object))))
}

/// A stored path or GUID is followed by a zero byte.
fn stored_text(stage: &Stage, object: Object, text: Option<&str>) -> Result<*const c_char, Error> {
    stage.id(object).map(|_| text.map_or(c"".as_ptr(), |text| text.as_ptr().cast())).ok_or(Error::STALE_OBJECT)
}

#[unsafe(no_mangle)]
extern "C" fn cw_destroy_object(world: Handle, object: Object) -> Status {
    world.with_stage(&|stage| stage.destroy(object))
}

#[unsafe(no_mangle)]
extern "C" fn cw_spawn(
    world: Handle,
    script: CString,
    on: Object,
    params: Items<CParam>,
    count: usize,
    flags: u32,
    out: Out<Instance>,
) -> Status {
    world.with_stage(&|stage| {
        let kind = match flags {
            0 => queue::SPAWN,
            NOT_URGENT => queue::SPAWN_NOT_URGENT,
            _ => return Err(Error::fixed(ErrorKind::InvalidArgument, "`flags` must be 0 or CW_NOT_URGENT")),
        };
        let params = params.get(count, "params")?;
        params.iter().try_for_each(|param| param.name.get("a param's name").map(drop))?;
        let params = params.iter().map(|param| (param.name.get("").unwrap_or_default(), param as &dyn Argument));
        stage.spawn_as(kind, script.get("script")?, on, params).map(|instance| out.set_if_wanted(instance))
    })
}

#[unsafe(no_mangle)]
extern "C" fn cw_despawn(world: Handle, instance: Instance) -> Status {
    world.with_stage(&|stage| stage.despawn(instance))
}

#[unsafe(no_mangle)]
extern "C" fn cw_find_instance(world: Handle, script: CString, on: Object, out: Out<Instance>) -> Status {
    let missing = Error::fixed(ErrorKind::NotFound, "no such script has started on that object");
    world.with_stage(&|stage| {
        stage.objects.known(on).ok_or(Error::STALE_OBJECT)?;
        out.set(|| stage.find(script.get("script")?, on).ok_or(missing.clone()))
    })
}

#[unsafe(no_mangle)]
extern "C" fn cw_get(
    world: Handle,
    instance: Instance,
    name: CString,
    ty: CString,
    value: Out<u8>,
    size: usize,
) -> Status {
    let read = |info: &TypeInfo, bytes: &[u8]| {
        if plain_text_capacity(info, ty)?.is_none() {
            return check_size(info, size)
                .and_then(|()| value.bytes(size, "value"))
                .map(|room| room.copy_from_slice(bytes));
        }
        let text = text_of(bytes).as_bytes();
        if size <= text.len() {
            return Err(Error::new(
                ErrorKind::Mismatch,
                format!("the text needs {} bytes, but the host gave {size}", text.len() + 1),
            ));
        }
        let room = value.bytes(text.len() + 1, "value")?;
        room[..text.len()].copy_from_slice(text);
        room[text.len()] = 0;
        Ok(())
    };
    world.with_stage(&|stage| stage.read_member(instance, name.get("name")?, read))
}

#[unsafe(no_mangle)]
extern "C" fn cw_set(
    world: Handle,
    instance: Instance,
    name: CString,
    ty: CString,
    value: Items<u8>,
    size: usize,
) -> Status {
    world.with_stage(&|stage| {
        stage.write_member(instance, name.get("name")?, &CParam { name, ty, value: Items(value.0), size })
    })
}
