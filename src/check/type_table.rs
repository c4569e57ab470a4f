//! The program's types, each stored once, and the bytes of their constants.

use crate::ir::{Expr, Op, Scalar, Shape, Type, Types};
use cuewire_runtime::Name;
use std::collections::HashMap;

#[derive(Default)]
pub(crate) struct TypeTable {
    pub list: Types,
    interned: HashMap<Shape, Type>,
    /// How deeply each type that has parts is nested.
    depths: HashMap<Type, u32>,
    /// Where each field of a struct, or variant of an enum, is among the others.
    positions: HashMap<Type, HashMap<String, usize>>,
    /// For each type whose zero value is not all zero bytes: the constants to write, and where.
    zero_parts: HashMap<Type, Vec<(u32, Expr)>>,
}

impl std::ops::Deref for TypeTable {
    type Target = Types;

    fn deref(&self) -> &Types {
        &self.list
    }
}

impl TypeTable {
    /// A string, array or list type.
    pub fn intern(&mut self, shape: Shape) -> Type {
        if let Some(&ty) = self.interned.get(&shape) {
            return ty;
        }
        let ty = self.declare(shape.clone(), Vec::new());
        self.interned.insert(shape, ty);
        ty
    }

    pub fn text(&mut self, capacity: u32) -> Type {
        self.intern(Shape::Text { capacity })
    }

    /// A new type. For a struct, `zeros` has the default or zero value of each field.
    pub fn declare(&mut self, shape: Shape, zeros: Vec<Expr>) -> Type {
        let depth = shape.parts().into_iter().map(|part| self.depth(part) + 1).max();
        let ty = self.list.add(shape);
        self.depths.extend(depth.map(|depth| (ty, depth)));
        let names = self.fields(ty).iter().map(|field| &field.name).chain(self.variants(ty).unwrap_or_default());
        let positions = names.cloned().zip(0..).collect();
        self.positions.insert(ty, positions);
        let parts = self.fields(ty).iter().map(|field| field.offset).zip(zeros);
        let parts: Vec<(u32, Expr)> = parts.filter(|(_, value)| !self.is_zero_bytes(value)).collect();
        if !parts.is_empty() || matches!(self.list[ty].shape, Shape::Array { item, .. } if !self.has_blank_zero(item)) {
            self.zero_parts.insert(ty, parts);
        }
        ty
    }

    pub fn position(&self, ty: Type, name: &str) -> Option<usize> {
        self.positions.get(&ty)?.get(name).copied()
    }

    pub fn depth(&self, ty: Type) -> u32 {
        self.depths.get(&ty).copied().unwrap_or(0)
    }

    /// Whether the type's zero value is all zero bytes.
    pub fn has_blank_zero(&self, ty: Type) -> bool {
        ty != Type::NAME && !self.zero_parts.contains_key(&ty)
    }

    /// The fields of a struct whose defaults are not all zero bytes, by their offsets.
    pub fn defaults(&self, ty: Type) -> &[(u32, Expr)] {
        self.zero_parts.get(&ty).map_or(&[], Vec::as_slice)
    }

    pub fn is_zero_bytes(&self, constant: &Expr) -> bool {
        match &constant.kind {
            Op::Zero => self.has_blank_zero(constant.ty),
            Op::Scalar(value) => value.bytes() == [0; 16],
            Op::Image(bytes) => bytes.iter().all(|&byte| byte == 0),
            Op::Repeat(_) if self.items(constant.ty).is_some_and(|items| items.is_list) => false,
            _ => constant.args.iter().all(|part| self.is_zero_bytes(part)),
        }
    }

    pub fn is_constant(&self, expr: &Expr) -> bool {
        match expr.kind {
            Op::Scalar(_) | Op::Image(_) | Op::Zero => true,
            Op::Build(_) | Op::Repeat(_) => expr.args.iter().all(|part| self.is_constant(part)),
            Op::Convert => {
                self.text_capacity(expr.ty).is_some() && !expr.narrows_text(self) && self.is_constant(&expr.args[0])
            }
            _ => false,
        }
    }

    pub fn bytes_of(&self, constant: &Expr) -> Vec<u8> {
        let mut bytes = vec![0; self.list[constant.ty].size as usize];
        self.write(constant, &mut bytes);
        bytes
    }

    /// Writes a constant over zero bytes.
    pub fn write(&self, constant: &Expr, out: &mut [u8]) {
        match &constant.kind {
            Op::Scalar(value) => value.write(out),
            Op::Image(bytes) => out[..bytes.len()].copy_from_slice(bytes),
            Op::Build(offsets) => {
                offsets
                    .iter()
                    .zip(&constant.args)
                    .for_each(|(&offset, part)| self.write(part, &mut out[offset as usize..]));
            }
            Op::Repeat(count) => self.write_copies(constant.ty, *count, &constant.args[0], out),
            Op::Convert => self.write(&constant.args[0], out),
            _ if self.has_blank_zero(constant.ty) => {}
            _ => match self.list[constant.ty].shape {
                Shape::Name => Scalar::Name(Name::default().0).write(out),
                Shape::Array { item, count } => {
                    self.write_copies(constant.ty, count, &Expr::leaf(Op::Zero, item, constant.origin), out);
                }
                _ => self.zero_parts[&constant.ty]
                    .iter()
                    .for_each(|(offset, part)| self.write(part, &mut out[*offset as usize..])),
            },
        }
    }

    fn write_copies(&self, ty: Type, count: u32, item: &Expr, out: &mut [u8]) {
        let Some(items) = self.items(ty) else { return };
        if items.is_list {
            Scalar::Int(count as i32).write(out);
        }
        if count > 0 && !self.is_zero_bytes(item) {
            let (out, stride) = (&mut out[items.start as usize..], items.stride as usize);
            self.write(item, out);
            (1..count as usize).for_each(|index| out.copy_within(..stride, index * stride));
        }
    }
}
