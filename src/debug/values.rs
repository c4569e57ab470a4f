//! Values as a debugger holds them: copied out of the world, or written by its user and not yet of any type.

use crate::interp::arithmetic::apply;
use crate::ir::{Op, Scalar, Shape, Type, Types};
use crate::syntax::{quoted, written_reference};
use cuewire_runtime::internal::manifest::Manifest;
use cuewire_runtime::internal::supervision;
use cuewire_runtime::internal::types::TEXT_START;
use cuewire_runtime::{Instance, Name, Stage, Value as _};
use std::collections::HashSet;
use std::fmt::{self, Write};
use std::sync::{Arc, LazyLock};

/// Past this, a value is shown by opening it.
const MAX_SHOWN_BYTES: usize = 300;

#[derive(Clone)]
pub(super) enum Value {
    Typed(Typed),
    Whole(i64),
    Decimal(f64),
    Text(String),
    Items(Vec<Value>),
    /// A struct by its name, with some of its fields, by name or in order.
    Built(String, Vec<(Option<String>, Value)>),
    /// A name that means nothing so far. It may be a variant, or lead to an embed's variable or a node's output.
    Word(String),
    /// The path of an object that the world does not have. It is equal to nothing.
    Absent(String),
    /// An instance, and the path of one of its embeds.
    Embed(Instance, String),
    /// What a command says of itself.
    Remark(String),
}

/// A valid value.
#[derive(Clone)]
pub(super) struct Typed {
    pub types: Arc<Types>,
    pub ty: Type,
    pub bytes: Vec<u8>,
    pub spot: Option<Spot>,
}

#[derive(Clone)]
pub(super) struct Spot {
    pub root: Root,
    pub offset: u32,
    pub is_writable: bool,
}

#[derive(Clone)]
pub(super) enum Root {
    Local { call: usize, depth: usize, position: usize },
    Member(Instance, usize),
    Global(String),
}

impl From<Scalar> for Value {
    fn from(scalar: Scalar) -> Value {
        let types = Typed::built_in_types();
        Value::Typed(Typed {
            bytes: scalar.bytes()[..types[scalar.ty()].size as usize].into(),
            types,
            ty: scalar.ty(),
            spot: None,
        })
    }
}

impl Typed {
    /// `None` unless the bytes start with a value of the type.
    pub fn new(types: &Arc<Types>, ty: Type, bytes: &[u8], spot: Option<Spot>) -> Option<Typed> {
        let mut bytes = bytes.get(..types[ty].size as usize)?.to_vec();
        supervision::validate(types, ty, &mut bytes).ok()?;
        Some(Typed { types: types.clone(), ty, bytes, spot })
    }

    pub fn built_in_types() -> Arc<Types> {
        static TYPES: LazyLock<Arc<Types>> = LazyLock::new(Arc::default);
        TYPES.clone()
    }

    pub fn scalar(&self) -> Option<Scalar> {
        (!self.types.is_aggregate(self.ty)).then(|| Scalar::read(&self.types, self.ty, &self.bytes))
    }

    pub fn type_name(&self) -> String {
        self.types.name(self.ty)
    }

    /// Of a string, an array or a list.
    pub fn length(&self) -> Option<usize> {
        match self.types[self.ty].shape {
            Shape::Array { count, .. } => Some(count as usize),
            Shape::List { .. } | Shape::Text { .. } => Some(i32::read(&self.bytes) as usize),
            _ => None,
        }
    }

    pub fn item_count(&self) -> usize {
        self.types.items(self.ty).and(self.length()).unwrap_or(0)
    }

    pub fn item(&self, index: usize) -> Option<Typed> {
        let items = self.types.items(self.ty).filter(|_| index < self.item_count())?;
        Some(self.part(items.item, items.start + index as u32 * items.stride))
    }

    pub fn fields(&self) -> Vec<(String, Typed)> {
        let axes = [("x", 0), ("y", 4), ("z", 8)].into_iter().filter(|_| self.ty == Type::VEC3);
        let fields = self.types.fields(self.ty).iter().map(|field| (&*field.name, field.ty, field.offset));
        fields
            .chain(axes.map(|(name, offset)| (name, Type::FLOAT, offset)))
            .map(|(name, ty, offset)| (name.into(), self.part(ty, offset)))
            .collect()
    }

    fn part(&self, ty: Type, offset: u32) -> Typed {
        let bytes = self.bytes[offset as usize..][..self.types[ty].size as usize].into();
        Typed {
            types: self.types.clone(),
            ty,
            bytes,
            spot: self.spot.clone().map(|spot| Spot { offset: spot.offset + offset, ..spot }),
        }
    }

    /// As `print` gives it.
    pub fn printed(&self, stage: &Stage) -> String {
        fmt::from_fn(|out| supervision::write_value(stage, &self.types, self.ty, &self.bytes, out)).to_string()
    }

    /// Nearly as it would be written, and cut if it is long.
    pub fn shown(&self, stage: &Stage) -> String {
        match self.types[self.ty].shape {
            Shape::Text { .. } | Shape::Name => quoted(&self.printed(stage)),
            Shape::Object if stage.path(cuewire_runtime::Object::read(&self.bytes)).is_some() => {
                written_reference(&self.printed(stage))
            }
            _ => {
                let mut start = Start(String::new());
                let is_cut = supervision::write_value(stage, &self.types, self.ty, &self.bytes, &mut start).is_err();
                start.0 + if is_cut { "…" } else { "" }
            }
        }
    }
}

struct Start(String);

impl Write for Start {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0 += &text[..text.floor_char_boundary(MAX_SHOWN_BYTES.saturating_sub(self.0.len()))];
        if self.0.len() + 4 > MAX_SHOWN_BYTES { Err(fmt::Error) } else { Ok(()) }
    }
}

impl Value {
    /// What is wrong with using it, or else what it is.
    pub fn refusal(&self, wanted: &str) -> String {
        let what = match self {
            Value::Word(word) => return format!("`{word}` means nothing here"),
            Value::Absent(path) => return format!("the world has no object `@{path}`"),
            Value::Typed(typed) => &format!("`{}`", typed.type_name()),
            Value::Whole(_) => "a whole number",
            Value::Decimal(_) => "a decimal",
            Value::Text(_) | Value::Remark(_) => "a string",
            Value::Items(_) => "an array",
            Value::Embed(..) => "an embed",
            Value::Built(name, _) => &format!("`{name}`"),
        };
        format!("expected {wanted}, but this is {what}")
    }

    /// The string literals in it.
    pub fn texts(&self) -> Vec<String> {
        match self {
            Value::Text(text) => vec![text.clone()],
            Value::Items(items) => items.iter().flat_map(Value::texts).collect(),
            Value::Built(_, fields) => fields.iter().flat_map(|(_, field)| field.texts()).collect(),
            _ => Vec::new(),
        }
    }

    /// With the type that a literal has on its own.
    pub fn scalar(&self) -> Option<Scalar> {
        match *self {
            Value::Typed(ref typed) => typed.scalar(),
            Value::Whole(whole) => Some(i32::try_from(whole).map_or(Scalar::Long(whole), Scalar::Int)),
            Value::Decimal(decimal) => Some(Scalar::Float(decimal as f32)),
            _ => None,
        }
    }

    /// Writes it as a value of a type, into room that is all zeros. A field that is left out has its default in `manifest`.
    pub fn write_as(
        &self,
        types: &Types,
        ty: Type,
        room: &mut [u8],
        manifest: Option<&Manifest>,
    ) -> Result<(), String> {
        let refusal = || self.refusal(&format!("`{}`", types.name(ty)));
        let converted = |scalar: Scalar| apply(&Op::Convert, &[scalar], ty).ok_or_else(refusal);
        match (self, &types[ty].shape) {
            (Value::Typed(own), _) if own.types[own.ty].signature == types[ty].signature => {
                room[..own.bytes.len()].copy_from_slice(&own.bytes)
            }
            (Value::Typed(own), _)
                if ty.is_number() && (own.ty.is_integer() || own.ty.is_decimal() && ty.is_decimal()) =>
            {
                converted(own.scalar().ok_or_else(refusal)?)?.write(room)
            }
            (Value::Typed(own), Shape::Text { .. } | Shape::Name) if own.types.text_capacity(own.ty).is_some() => {
                let text = String::from_utf8_lossy(&own.bytes[TEXT_START as usize..][..own.length().unwrap_or(0)]);
                Value::Text(text.into()).write_as(types, ty, room, manifest)?
            }
            (&Value::Whole(whole), Shape::Int) if i32::try_from(whole).is_err() => {
                return Err(format!("{whole} does not fit in an `int`"));
            }
            (&Value::Whole(whole), _) if ty.is_number() => converted(Scalar::Long(whole))?.write(room),
            (&Value::Decimal(decimal), _) if ty.is_decimal() => converted(Scalar::Double(decimal))?.write(room),
            (Value::Text(text), Shape::Name) => Name::new(text).write(room),
            (Value::Text(text), &Shape::Text { capacity }) => {
                (text.len() <= capacity as usize)
                    .then_some(())
                    .ok_or_else(|| format!("this string holds {capacity} bytes"))?;
                (text.len() as i32).write(room);
                room[TEXT_START as usize..][..text.len()].copy_from_slice(text.as_bytes());
            }
            (Value::Word(word), Shape::Enum { name, variants }) => {
                let variant = word.strip_prefix(name).and_then(|rest| rest.strip_prefix('.')).unwrap_or(word);
                let position = variants.iter().position(|own| own == variant);
                (position.ok_or_else(|| format!("`{word}` is no variant of `{name}`"))? as i32).write(room)
            }
            (Value::Items(values), _) if let Some(items) = types.items(ty) => {
                if values.len() > items.capacity as usize || !items.is_list && values.len() < items.capacity as usize {
                    return Err(format!("`{}` cannot have {} items", types.name(ty), values.len()));
                }
                items.is_list.then(|| (values.len() as i32).write(room));
                for (value, index) in values.iter().zip(0..) {
                    value.write_as(
                        types,
                        items.item,
                        &mut room[(items.start + index * items.stride) as usize..],
                        manifest,
                    )?;
                }
            }
            (Value::Built(own, given), Shape::Struct { name, .. }) if own == name => {
                write_fields(given, types, ty, room, manifest)?
            }
            _ => return Err(refusal()),
        }
        Ok(())
    }
}

/// Those of a struct, or of an event.
pub(super) fn write_fields(
    given: &[(Option<String>, Value)],
    types: &Types,
    ty: Type,
    room: &mut [u8],
    manifest: Option<&Manifest>,
) -> Result<(), String> {
    manifest.into_iter().for_each(|manifest| write_defaults(manifest, ty, room));
    let mut written = HashSet::new();
    for (position, (name, value)) in given.iter().enumerate() {
        let fields = types.fields(ty);
        let field = name.as_ref().map_or(fields.get(position), |name| fields.iter().find(|field| field.name == *name));
        let names = Vec::from_iter(fields.iter().map(|field| format!("`{}`", field.name))).join(", ");
        let field = field.ok_or_else(|| {
            if fields.is_empty() { "it has no fields".into() } else { format!("its fields are {names}") }
        })?;
        written.insert(field.offset).then_some(()).ok_or_else(|| format!("`{}` is given twice", field.name))?;
        let room = &mut room[field.offset as usize..][..types[field.ty].size as usize];
        room.fill(0);
        value.write_as(types, field.ty, room, manifest).map_err(|why| format!("for `{}`, {why}", field.name))?;
    }
    Ok(())
}

fn write_defaults(manifest: &Manifest, ty: Type, room: &mut [u8]) {
    let names =
        manifest.types.fields(ty).iter().filter(|field| field.ty == Type::NAME).map(|field| field.offset as usize);
    names.chain((ty == Type::NAME).then_some(0)).for_each(|offset| Name::default().write(&mut room[offset..]));
    if let Some(items) = manifest.types.items(ty).filter(|items| !items.is_list) {
        (0..items.capacity)
            .for_each(|index| write_defaults(manifest, items.item, &mut room[(index * items.stride) as usize..]));
    }
    for default in manifest.constants.defaults.iter().filter(|default| default.of == ty) {
        let (room, field) = (
            &mut room[default.offset as usize..],
            manifest.types.fields(ty).iter().find(|field| field.offset == default.offset),
        );
        match default.image.len as usize {
            0 => field.into_iter().for_each(|field| write_defaults(manifest, field.ty, room)),
            len => room[..len].copy_from_slice(&manifest.constants.bytes[default.image.offset as usize..][..len]),
        }
    }
}
