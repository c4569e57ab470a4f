//! The C header.

use super::{Interface, NOTICE, Names};
use crate::ir::{Shape, Type, Types};
use cuewire_runtime::internal::manifest::{Event, Native};
use std::collections::HashMap;

/// The keywords of C and C++, and what common headers and compilers define.
const RESERVED: &str = "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t \
    class co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue decltype default \
    delete do double dynamic_cast else enum explicit export extern false float for friend goto if inline int long mutable \
    namespace new noexcept not not_eq nullptr operator or or_eq private protected public register reinterpret_cast requires \
    restrict return short signed sizeof static static_assert static_cast struct switch template this thread_local throw true \
    try typedef typeid typename typeof union unsigned using virtual void volatile wchar_t while xor xor_eq \
    NULL EOF NAN INFINITY TRUE FALSE ERROR DELETE DEBUG NDEBUG MIN MAX errno assert stdin stdout stderr linux unix i386 near far small interface complex I IN OUT memset size_t \
    int32_t int64_t uint8_t uint32_t cw_action cw_finish cw_bool cw_event cw_name cw_object cw_status cw_vec3 cw_world cw_post cw_post_to cw_string_set";

/// Before version 14, GCC only warns of a function with the wrong signature.
const STRICT: &str = "#if defined(__GNUC__) && !defined(__cplusplus)\n#pragma GCC diagnostic error \"-Wincompatible-pointer-types\"\n#endif\n";

struct Header<'a> {
    interface: &'a Interface<'a>,
    types: &'a Types,
    prefix: &'a str,
    names: Names,
    type_names: HashMap<Type, String>,
    field_names: HashMap<Type, Vec<String>>,
    text: String,
}

/// A native, and its members of the table.
struct Entry<'a> {
    native: &'a Native,
    member: String,
    /// For an action.
    cancel: Option<String>,
}

pub(super) fn header(interface: &Interface<'_>, prefix: &str) -> String {
    let (types, names) = (interface.program.types(), Names::avoiding(&[RESERVED]));
    let mut header = Header {
        interface,
        types,
        prefix,
        names,
        type_names: HashMap::new(),
        field_names: HashMap::new(),
        text: String::new(),
    };
    let [table, events, bind] = ["natives", "events", "bind"].map(|name| header.global(name));
    interface.types.iter().for_each(|&ty| header.declare_type(ty));
    let mut members = Names::avoiding(&[RESERVED]);
    let claimed: Vec<String> = interface.natives.iter().map(|native| members.claim(&native.name)).collect();
    let mut natives = Vec::new();
    for (member, &native) in claimed.into_iter().zip(&interface.natives) {
        let cancel = native.action_result.map(|_| members.claim(&format!("cancel_{}", native.name)));
        natives.push(Entry { native, member, cancel });
    }
    let mut members = Names::avoiding(&[RESERVED, "world"]);
    let ids: Vec<(String, &Event)> =
        interface.events.iter().map(|&event| (members.claim(&event.name), event)).collect();
    header.native_table(&table, &natives);
    header.bind_function([&table, &events, &bind], &natives, &ids);
    ids.iter().for_each(|(id, event)| header.post_functions(&events, id, event));
    natives.iter().for_each(|entry| header.finish_function(entry.native));
    let (guard, body) = (format!("CUEWIRE_{prefix}_BINDINGS_H"), header.text);
    let [open, close] = ["extern \"C\" {", "}"].map(|line| format!("#ifdef __cplusplus\n{line}\n#endif\n"));
    format!(
        "/* {NOTICE} */\n#ifndef {guard}\n#define {guard}\n\n#include \"cuewire.h\"\n\n{STRICT}\n{open}\n{body}{close}\n#endif\n"
    )
}

impl Header<'_> {
    fn global(&mut self, name: &str) -> String {
        self.names.claim(&format!("{}_{name}", self.prefix))
    }

    /// A field or parameter, which must not hide one of the header's types.
    fn local(&self, names: &mut Names, name: &str) -> String {
        names.claim(&if self.names.0.contains(name) { format!("{name}_") } else { name.into() })
    }

    fn comment(&self, name: &str, indent: &str) -> String {
        let inert = |line: &String| line.replace("*/", "* /").replace("/*", "/ *").replace("??", "? ?");
        self.interface.doc(name).iter().map(|line| format!("{indent}/* {} */\n", inert(line))).collect()
    }

    /// The type as it is in memory.
    fn stored(&self, ty: Type) -> &str {
        match self.types[ty].shape {
            Shape::Bool => "bool",
            Shape::Int => "int32_t",
            Shape::Long => "int64_t",
            Shape::Float => "float",
            Shape::Double => "double",
            Shape::Vec3 => "cw_vec3",
            Shape::Name => "cw_name",
            Shape::Object => "cw_object",
            Shape::Nothing => "void",
            _ => &self.type_names[&ty],
        }
    }

    /// The type as a parameter, ready for its name.
    fn passed(&self, ty: Type) -> String {
        match self.types[ty].shape {
            Shape::Bool => "cw_bool ".into(),
            Shape::Text { .. } => "const char *".into(),
            _ if self.types.is_passed_by_address(ty) => format!("const {} *", self.stored(ty)),
            _ => format!("{} ", self.stored(ty)),
        }
    }

    fn declare_type(&mut self, ty: Type) {
        let short = |this: &Self, item: Type| {
            this.type_names.get(&item).map_or(this.types.name(item), |name| name[this.prefix.len() + 1..].into())
        };
        let (name, members) = match &self.types[ty].shape {
            Shape::Enum { name, variants } => return self.declare_enum(ty, name, variants),
            Shape::Text { capacity } => {
                (format!("string{capacity}"), vec!["uint32_t length".into(), format!("char text[{}]", capacity + 1)])
            }
            Shape::Array { item, count } => {
                (format!("{}_array{count}", short(self, *item)), vec![format!("{} items[{count}]", self.stored(*item))])
            }
            Shape::List { item, capacity } => (
                format!("{}_list{capacity}", short(self, *item)),
                vec!["uint32_t length".into(), format!("{} items[{capacity}]", self.stored(*item))],
            ),
            Shape::Struct { name, fields } => {
                let mut names = Names::avoiding(&[RESERVED]);
                let names: Vec<String> = fields.iter().map(|field| self.local(&mut names, &field.name)).collect();
                let members: Vec<String> = fields
                    .iter()
                    .zip(&names)
                    .map(|(field, name)| format!("{} {name}", self.stored(field.ty)))
                    .collect();
                self.field_names.insert(ty, names);
                self.text += &self.comment(name, "");
                (name.clone(), if members.is_empty() { vec!["uint8_t unused".into()] } else { members })
            }
            _ => return,
        };
        let (name, members) =
            (self.global(&name), members.iter().map(|member| format!("    {member};\n")).collect::<String>());
        let check = self.names.claim(&format!("{name}_has_the_scripts_size"));
        self.text += &format!(
            "typedef struct {name} {{\n{members}}} {name};\ntypedef char {check}[sizeof({name}) == {} ? 1 : -1];\n",
            self.types[ty].size
        );
        self.name_type(ty, name);
    }

    fn declare_enum(&mut self, ty: Type, name: &str, variants: &[String]) {
        let (comment, c_name) = (self.comment(name, ""), self.global(name));
        let variants: Vec<String> = variants.iter().map(|variant| self.global(&format!("{name}_{variant}"))).collect();
        self.text += &format!("{comment}typedef int32_t {c_name};\nenum {{ {} }};\n", variants.join(", "));
        self.name_type(ty, c_name);
    }

    /// With its signature, which `cw_spawn`, `cw_get` and `cw_set` ask for.
    fn name_type(&mut self, ty: Type, name: String) {
        self.text +=
            &format!("#define {} {}\n\n", self.names.claim(&format!("{name}_TYPE")), quoted(&self.types[ty].signature));
        self.type_names.insert(ty, name);
    }

    fn native_table(&mut self, table: &str, natives: &[Entry<'_>]) {
        let mut members = String::new();
        for Entry { native, member, cancel } in natives {
            let (mut names, mut params) = (Names::avoiding(&[RESERVED, "user result"]), vec!["void *user".to_owned()]);
            params.extend(cancel.as_ref().map(|_| format!("cw_action {}", names.claim("action"))));
            params.extend(native.params[usize::from(cancel.is_some())..].iter().map(|param| match param.ref_zero {
                Some(_) => format!("{} *{}", self.stored(param.ty), self.local(&mut names, &param.name)),
                None => self.passed(param.ty) + &self.local(&mut names, &param.name),
            }));
            let has_out = self.types.is_passed_by_address(native.result);
            params.extend(has_out.then(|| format!("{} *result", self.stored(native.result))));
            let result = if has_out { "void ".into() } else { self.passed(native.result) };
            let note = if native.has_body { " /* may be NULL: the script has a body for it */" } else { "" };
            members += &format!(
                "{}    {result}(*{member})({});{note}\n",
                self.comment(&native.name, "    "),
                params.join(", ")
            );
            members
                .extend(cancel.iter().map(|cancel| format!("    void (*{cancel})(void *user, cw_action action);\n")));
        }
        let members = if members.is_empty() { "    void *unused;\n" } else { &members };
        self.text += &format!(
            "/* The natives. Each is given the `user` pointer that it was bound with. */\ntypedef struct {table} {{\n{members}}} {table};\n\n"
        );
    }

    fn bind_function(&mut self, [table, events, bind]: [&str; 3], natives: &[Entry<'_>], ids: &[(String, &Event)]) {
        let members: String = ids.iter().map(|(id, _)| format!("    cw_event {id};\n")).collect();
        let bind_native = |Entry { native, member, cancel }: &Entry<'_>| {
            let (name, signature) = (quoted(&native.name), quoted(&native.signature(self.types)));
            let (kind, cancel) =
                cancel.as_ref().map_or(("native", String::new()), |cancel| ("action", format!("natives->{cancel}, ")));
            format!(
                "    if (status == CW_OK && natives && natives->{member})\n        status = cw_bind_{kind}(world, {name}, {signature}, (cw_function)natives->{member}, {cancel}user);\n"
            )
        };
        let declare_event = |(id, event): &(String, &Event)| {
            let (name, signature) = (quoted(&event.name), quoted(&self.types[event.payload].signature));
            format!(
                "    if (status == CW_OK && events)\n        status = cw_declare_event(world, {name}, {signature}, &events->{id});\n"
            )
        };
        let calls: String = natives.iter().map(bind_native).chain(ids.iter().map(declare_event)).collect();
        self.text += &format!(
            "typedef struct {events} {{\n    cw_world *world;\n{members}}} {events};\n\n\
            /* Call this before cw_load. It binds the natives and fills in `events`; either may be NULL. */\n\
            static inline cw_status {bind}(cw_world *world, const {table} *natives, void *user, {events} *events) {{\n    \
            cw_status status = CW_OK;\n    (void)natives;\n    (void)user;\n    if (events) events->world = world;\n{calls}    return status;\n}}\n\n"
        );
    }

    fn finish_function(&mut self, native: &Native) {
        let Some(ty) = native.action_result else { return };
        let (function, stored) = (self.global(&format!("finish_{}", native.name)), self.stored(ty));
        let finish = |result: &str| format!("cw_finish(world, action, {result})");
        let (param, body) = match self.types.text_capacity(ty) {
            _ if ty == Type::NOTHING => (String::new(), format!("return {};", finish("NULL, 0"))),
            Some(capacity) => (
                ", const char *result".into(),
                format!(
                    "{stored} text;\n    cw_status status;\n    memset(&text, 0, sizeof text);\n    \
                    status = cw_string_set(&text, {capacity}, result);\n    return status == CW_OK ? {} : status;",
                    finish("&text, sizeof text")
                ),
            ),
            None if self.types.is_aggregate(ty) => {
                (format!(", const {stored} *result"), format!("return {};", finish("result, sizeof *result")))
            }
            None => (format!(", {stored} result"), format!("return {};", finish("&result, sizeof result"))),
        };
        self.text += &format!(
            "static inline cw_status {function}(cw_world *world, cw_action action{param}) {{\n    {body}\n}}\n\n"
        );
    }

    fn post_functions(&mut self, events: &str, id: &str, event: &Event) {
        let (mut names, mut params, mut body) =
            (Names::avoiding(&[RESERVED, "events to fields status"]), String::new(), String::new());
        for (field, member) in self.types.fields(event.payload).iter().zip(&self.field_names[&event.payload]) {
            let name = self.local(&mut names, &field.name);
            params += &format!(
                ", {}{name}",
                if self.types.is_aggregate(field.ty) {
                    self.passed(field.ty)
                } else {
                    format!("{} ", self.stored(field.ty))
                }
            );
            body += &match self.types.text_capacity(field.ty) {
                Some(capacity) => {
                    format!("    if (status == CW_OK) status = cw_string_set(&fields.{member}, {capacity}, {name});\n")
                }
                None if self.types.is_aggregate(field.ty) => {
                    format!(
                        "    if ({name}) fields.{member} = *{name}; else status = cw_post(events->world, events->{id}, NULL, sizeof fields);\n"
                    )
                }
                None => format!("    fields.{member} = {name};\n"),
            };
        }
        for (suffix, to_param, to) in [("", "", ""), ("_to", ", cw_object to", "to, ")] {
            let (function, comment) =
                (self.global(&format!("post_{}{suffix}", event.name)), self.comment(&event.name, ""));
            self.text += &format!(
                "{comment}static inline cw_status {function}(const {events} *events{to_param}{params}) {{\n    \
                cw_status status = CW_OK;\n    {} fields;\n    if (!events) return cw_post(NULL, 0, NULL, 0);\n    memset(&fields, 0, sizeof fields);\n{body}    \
                return status == CW_OK ? cw_post{suffix}(events->world, {to}events->{id}, &fields, sizeof fields) : status;\n}}\n\n",
                self.stored(event.payload)
            );
        }
    }
}

/// A C string in ASCII, whatever character set the host's compiler reads.
fn quoted(text: &str) -> String {
    let plain = |byte: u8| {
        if byte.is_ascii() && !b"\"\\?".contains(&byte) {
            char::from(byte).to_string()
        } else {
            format!("\\{byte:03o}")
        }
    };
    format!("\"{}\"", text.bytes().map(plain).collect::<String>())
}
