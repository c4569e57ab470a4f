//! The Rust module. It has no `unsafe`: the runtime checks each signature and size against the scripts'.

use super::{Interface, NOTICE, Names};
use crate::compile::Error;
use crate::ir::{Shape, Type, Types};
use cuewire_runtime::internal::manifest::Native;
use cuewire_runtime::internal::types::Field;
use std::collections::HashMap;

const KEYWORDS: &str = "_ Self abstract as async await become box break const continue crate do dyn else enum extern false final \
    fn for gen if impl in let loop macro match mod move mut override priv pub ref return self static struct super trait true try \
    type typeof unsafe unsized use virtual where while yield";
const OWN_TYPES: &str = "cw H Events Natives Ok Err Some None Result Send FnMut bool str u8 i32 i64 f32 f64 usize";
/// Names are the scripts', and a game need not use all that they declare.
const ALLOW: &str = "#[allow(dead_code, nonstandard_style, unused_variables, clippy::all, clippy::pedantic)]";
const MAX_PARAMETERS: usize = 16;

struct Module<'a> {
    interface: &'a Interface<'a>,
    types: &'a Types,
    names: Names,
    type_names: HashMap<Type, String>,
    text: String,
}

pub(super) fn module(interface: &Interface<'_>) -> Result<String, Error> {
    if let Some(native) = interface.natives.iter().find(|native| native.params.len() > MAX_PARAMETERS) {
        return Err(Error(format!(
            "the native `{}` has more than the {MAX_PARAMETERS} parameters that a Rust closure can take",
            native.name
        )));
    }
    let (names, text) =
        (Names::avoiding(&[KEYWORDS, OWN_TYPES]), format!("// {NOTICE}\n\nuse ::cuewire_runtime as cw;\n\n"));
    let mut module = Module { interface, types: interface.program.types(), names, type_names: HashMap::new(), text };
    for &ty in &interface.types {
        match &module.types[ty].shape {
            Shape::Enum { name, variants } => module.declare_enum(ty, name, variants),
            Shape::Struct { name, fields } => module.declare_struct(ty, name, fields),
            _ => {}
        }
    }
    module.events_and_natives();
    Ok(module.text)
}

impl Module<'_> {
    /// A fence stays out of the docs: rustdoc would run the block in a designer's comment as a test.
    fn comment(&self, name: &str, indent: &str) -> String {
        let line = |line: &String| {
            if line.contains("```") || line.contains("~~~") {
                format!("{indent}// {line}\n")
            } else {
                format!("{indent}/// {line}\n")
            }
        };
        self.interface.doc(name).iter().map(line).collect()
    }

    fn spelled(&self, ty: Type) -> String {
        match &self.types[ty].shape {
            Shape::Bool => "bool".into(),
            Shape::Int => "i32".into(),
            Shape::Long => "i64".into(),
            Shape::Float => "f32".into(),
            Shape::Double => "f64".into(),
            Shape::Vec3 => "cw::Vec3".into(),
            Shape::Name => "cw::Name".into(),
            Shape::Object => "cw::Object".into(),
            Shape::Nothing => "()".into(),
            Shape::Text { capacity } => format!("cw::Text<{capacity}>"),
            Shape::Array { item, count } => format!("[{}; {count}]", self.spelled(*item)),
            Shape::List { item, capacity } => format!("cw::List<{}, {capacity}>", self.spelled(*item)),
            Shape::Enum { .. } | Shape::Struct { .. } => self.type_names[&ty].clone(),
        }
    }

    fn declare_enum(&mut self, ty: Type, name: &str, variants: &[String]) {
        let (rust_name, mut names) = (self.names.claim(name), Names::avoiding(&[KEYWORDS]));
        let variants: Vec<String> = variants.iter().map(|variant| names.claim(variant)).collect();
        let list: String = variants.iter().map(|variant| format!("    {variant},\n")).collect();
        self.text += &format!(
            "{}{ALLOW}\n#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]\npub enum {rust_name} {{\n    #[default]\n{list}}}\n\n",
            self.comment(name, "")
        );
        let arms: String = variants
            .iter()
            .enumerate()
            .skip(1)
            .map(|(position, variant)| format!("            {position} => Self::{variant},\n"))
            .collect();
        let read = format!(
            "match <i32 as cw::Value>::read(bytes) {{\n{arms}            _ => Self::{},\n        }}",
            variants[0]
        );
        self.implement_value(ty, rust_name, "i32", &read, "cw::Value::write(&(*self as i32), bytes);");
    }

    fn declare_struct(&mut self, ty: Type, name: &str, fields: &[Field]) {
        let (rust_name, mut names) = (self.names.claim(name), Names::avoiding(&[KEYWORDS]));
        let fields: Vec<(String, &Field)> = fields.iter().map(|field| (names.claim(&field.name), field)).collect();
        let list: String =
            fields.iter().map(|(name, field)| format!("    pub {name}: {},\n", self.spelled(field.ty))).collect();
        self.text += &format!(
            "{}{ALLOW}\n#[derive(Clone, Debug, PartialEq)]\npub struct {rust_name} {{\n{list}}}\n\n",
            self.comment(name, "")
        );
        let reads: String = fields
            .iter()
            .map(|(name, field)| format!("            {name}: cw::Value::read(&bytes[{}..]),\n", field.offset))
            .collect();
        let writes: Vec<String> = fields
            .iter()
            .map(|(name, field)| format!("cw::Value::write(&self.{name}, &mut bytes[{}..]);", field.offset))
            .collect();
        self.implement_value(
            ty,
            rust_name,
            "cw::ByAddress",
            &format!("Self {{\n{reads}        }}"),
            &writes.join("\n        "),
        );
    }

    fn implement_value(&mut self, ty: Type, name: String, passing: &str, read: &str, write: &str) {
        let info = &self.types[ty];
        self.text += &format!(
            "{ALLOW}\nimpl cw::Value for {name} {{\n    type Passing = {passing};\n    const SIZE: usize = {};\n    const ALIGN: usize = {};\n\n    \
            fn signature(out: &mut dyn ::core::fmt::Write) -> ::core::fmt::Result {{\n        out.write_str({:?})\n    }}\n\n    \
            fn read(bytes: &[u8]) -> Self {{\n        {read}\n    }}\n\n    fn write(&self, bytes: &mut [u8]) {{\n        {write}\n    }}\n}}\n\n",
            info.size, info.align, info.signature
        );
        self.type_names.insert(ty, name);
    }

    /// Each parameter's name and type, and the result with its arrow.
    fn signature(&self, native: &Native) -> (Vec<(String, String)>, String) {
        let mut names = Names::avoiding(&[KEYWORDS, "stage native cancel Ok Err Some None"]);
        let action =
            native.action_result.map(|ty| (names.claim("action"), format!("cw::Action<{}>", self.spelled(ty))));
        let params = native.params[usize::from(action.is_some())..].iter().map(|param| {
            let ty = match (param.ref_zero, self.types.text_capacity(param.ty)) {
                (Some(_), _) => format!("&mut {}", self.spelled(param.ty)),
                (None, Some(_)) => "&str".into(),
                (None, None) => self.spelled(param.ty),
            };
            (names.claim(&param.name), ty)
        });
        (
            action.clone().into_iter().chain(params).collect(),
            if native.result == Type::NOTHING { String::new() } else { format!(" -> {}", self.spelled(native.result)) },
        )
    }

    fn events_and_natives(&mut self) {
        let [mut fields, mut ids, mut methods, mut bindings] = [const { String::new() }; 4];
        let mut names = Names::avoiding(&[KEYWORDS]);
        for event in &self.interface.events {
            let (field, ty) = (names.claim(&snake_case(&event.name)), self.spelled(event.payload));
            self.text +=
                &format!("impl cw::Event for {ty} {{\n    const NAME: &'static str = {:?};\n}}\n\n", event.name);
            fields += &format!("    pub {field}: cw::EventId<{ty}>,\n");
            ids += &format!("        {field}: world.event()?,\n");
        }
        let mut names = Names::avoiding(&[KEYWORDS]);
        let claimed: Vec<String> = self.interface.natives.iter().map(|native| names.claim(&native.name)).collect();
        for (native, method) in self.interface.natives.iter().zip(claimed) {
            let ((params, result), name) = (self.signature(native), &native.name);
            let join = |part: fn(&(String, String)) -> String| {
                params.iter().map(|param| format!(", {}", part(param))).collect::<String>()
            };
            let [typed, types, args] = [
                join(|(name, ty)| format!("{name}: {ty}")),
                join(|(_, ty)| ty.clone()),
                join(|(name, _)| name.clone()),
            ];
            let action = native.action_result.map(|_| &params[0].1);
            let bind = if action.is_some() { "bind_action" } else { "bind" };
            if native.has_body {
                let cancel =
                    action.map(|action| format!(", cancel: impl FnMut(&cw::Stage, {action}) + Send + 'static"));
                self.text += &format!(
                    "/// Replaces the script's own `{name}`.\n{}{ALLOW}\npub fn bind_{method}(world: &mut cw::World, mut native: impl FnMut(&cw::Stage{types}){result} + Send + 'static{}) -> Result<(), cw::Error> {{\n    \
                    world.{bind}({name:?}, move |stage: &cw::Stage{typed}| native(stage{args}){})\n}}\n\n",
                    self.comment(name, ""),
                    cancel.unwrap_or_default(),
                    action.map_or("", |_| ", cancel")
                );
                continue;
            }
            let closure = |method: &str, typed: &str, args: &str| {
                format!(
                    ", |stage: &cw::Stage{typed}| <H as Natives>::{method}(stage.host().expect(\"checked above\"), stage{args})"
                )
            };
            methods +=
                &format!("{}    fn {method}(&self, stage: &cw::Stage{typed}){result};\n", self.comment(name, "    "));
            bindings += &format!("    world.{bind}({name:?}{}", closure(&method, &typed, &args));
            if let Some(action) = action {
                let cancel = names.claim(&format!("cancel_{name}"));
                methods += &format!("    fn {cancel}(&self, stage: &cw::Stage, action: {action});\n");
                bindings += &closure(&cancel, &format!(", action: {action}"), ", action");
            }
            bindings += ")?;\n";
        }
        self.text += &format!(
            "/// The ids to post the events with.\n{ALLOW}\n#[derive(Clone, Copy, Debug)]\npub struct Events {{\n{fields}}}\n\n\
            /// The natives that have no body. The world's host implements them.\n{ALLOW}\npub trait Natives: cw::Host {{\n{methods}}}\n\n\
            /// Binds the natives of a world whose host is an `H`, and declares the events. Call it before loading.\n\
            {ALLOW}\npub fn bind<H: Natives>(world: &mut cw::World) -> Result<Events, cw::Error> {{\n    world.host::<H>()?;\n{bindings}    Ok(Events {{\n{ids}    }})\n}}\n"
        );
    }
}

fn snake_case(name: &str) -> String {
    let (mut snake, mut after_lower) = (String::new(), false);
    for letter in name.chars() {
        snake += if letter.is_ascii_uppercase() && after_lower { "_" } else { "" };
        snake.push(letter.to_ascii_lowercase());
        after_lower = letter.is_ascii_lowercase() || letter.is_ascii_digit();
    }
    snake
}
