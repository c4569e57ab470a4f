//! A value that fits in a register, and its bytes in memory.

use super::{Shape, Type, Types};
use cuewire_runtime::Value;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Scalar {
    Bool(bool),
    /// An `int`, or the position of an enum's variant.
    Int(i32),
    Long(i64),
    Float(f32),
    Double(f64),
    Vec3([f32; 3]),
    Name(u64),
    Object(u64),
}

/// The same bits: for a script's `==`, see the back ends.
impl PartialEq for Scalar {
    fn eq(&self, other: &Scalar) -> bool {
        self.ty() == other.ty() && self.bytes() == other.bytes()
    }
}

impl Scalar {
    pub fn ty(self) -> Type {
        match self {
            Scalar::Bool(_) => Type::BOOL,
            Scalar::Int(_) => Type::INT,
            Scalar::Long(_) => Type::LONG,
            Scalar::Float(_) => Type::FLOAT,
            Scalar::Double(_) => Type::DOUBLE,
            Scalar::Vec3(_) => Type::VEC3,
            Scalar::Name(_) => Type::NAME,
            Scalar::Object(_) => Type::OBJECT,
        }
    }

    /// A whole number as an `int` or a `long`.
    pub fn integer(ty: Type, value: i64) -> Scalar {
        if ty == Type::LONG { Scalar::Long(value) } else { Scalar::Int(value as i32) }
    }

    /// The bits of anything that `match` takes, sign-extended.
    pub fn as_whole(self) -> Option<i64> {
        match self {
            Scalar::Bool(value) => Some(value.into()),
            Scalar::Int(value) => Some(value.into()),
            Scalar::Long(value) => Some(value),
            Scalar::Name(bits) | Scalar::Object(bits) => Some(bits as i64),
            _ => None,
        }
    }

    /// Reads a value of a type that is no aggregate.
    pub fn read(types: &Types, ty: Type, bytes: &[u8]) -> Scalar {
        match types[ty].shape {
            Shape::Bool => Scalar::Bool(Value::read(bytes)),
            Shape::Long => Scalar::Long(Value::read(bytes)),
            Shape::Float => Scalar::Float(Value::read(bytes)),
            Shape::Double => Scalar::Double(Value::read(bytes)),
            Shape::Vec3 => Scalar::Vec3(Value::read(bytes)),
            Shape::Name => Scalar::Name(i64::read(bytes) as u64),
            Shape::Object => Scalar::Object(i64::read(bytes) as u64),
            _ => Scalar::Int(Value::read(bytes)),
        }
    }

    pub fn write(self, bytes: &mut [u8]) {
        match self {
            Scalar::Bool(value) => value.write(bytes),
            Scalar::Int(value) => value.write(bytes),
            Scalar::Long(value) => value.write(bytes),
            Scalar::Float(value) => value.write(bytes),
            Scalar::Double(value) => value.write(bytes),
            Scalar::Vec3(value) => value.write(bytes),
            Scalar::Name(bits) | Scalar::Object(bits) => (bits as i64).write(bytes),
        }
    }

    /// Its bytes in memory, then zeros.
    pub fn bytes(self) -> [u8; 16] {
        let mut bytes = [0; 16];
        self.write(&mut bytes);
        bytes
    }
}
