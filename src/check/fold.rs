//! Working out, at compile time, a node whose inputs are constants. The arithmetic is the interpreter's.

use super::{Checker, is_poisoned};
use crate::interp::{arithmetic, format};
use crate::ir::{Compare, Expr, Op, Scalar, Type};
use cuewire_runtime::{Name, Value};

/// A constant larger than this, and mostly empty, is built where it is used.
const SMALL_IMAGE_BYTES: usize = 256;

impl Checker<'_> {
    pub(super) fn fold(&mut self, node: Expr) -> Expr {
        if node.args.iter().any(|arg| arg.ty == Type::UNKNOWN) {
            return node;
        }
        self.folded(&node).unwrap_or_else(|| match node.kind {
            Op::Build(_) | Op::Repeat(_)
                if self.out.types[node.ty].size as usize <= SMALL_IMAGE_BYTES * node.args.len() =>
            {
                self.as_image(node)
            }
            _ => node,
        })
    }

    fn folded(&mut self, node: &Expr) -> Option<Expr> {
        let scalar = |value: Scalar| Expr::leaf(Op::Scalar(value), node.ty, node.origin);
        let input = |position: usize| node.args[position].as_scalar();
        let at = |expr: &Expr| Expr { origin: node.origin, ..expr.clone() };
        Some(match &node.kind {
            Op::Field(offset) => self.part_of(&node.args[0], *offset, node)?,
            Op::Index => {
                let (items, index) = (self.out.types.items(node.args[0].ty)?, input(1)?.as_whole()?);
                (0..self.constant_length(&node.args[0])?.into()).contains(&index).then_some(())?;
                self.part_of(&node.args[0], items.start + index as u32 * items.stride, node)?
            }
            Op::Length => scalar(Scalar::Int(self.constant_length(&node.args[0])?)),
            Op::Choice => at(&node.args[if input(0)? == Scalar::Bool(true) { 1 } else { 2 }]),
            Op::And | Op::Or if input(0)? == Scalar::Bool(node.kind == Op::Or) => at(&node.args[0]),
            Op::And | Op::Or => at(&node.args[1]),
            Op::Convert if node.ty == Type::NAME => {
                scalar(Scalar::Name(Name::new(self.constant_text(&node.args[0])?).0))
            }
            Op::Compare(test) if self.out.types.text_capacity(node.args[0].ty).is_some() => {
                let is_same = self.constant_text(&node.args[0])? == self.constant_text(&node.args[1])?;
                scalar(Scalar::Bool(is_same == (*test == Compare::Equal)))
            }
            Op::Text(decimals) => {
                let text: String = node
                    .args
                    .iter()
                    .zip(decimals)
                    .map(|(part, &decimals)| self.printed(part, decimals))
                    .collect::<Option<_>>()?;
                (text.len() <= self.out.types.text_capacity(node.ty)? as usize).then_some(())?;
                Expr::new(Op::Convert, vec![self.text_constant(&text, node.origin)], node.ty, node.origin)
            }
            Op::Negate | Op::Not | Op::Arithmetic(_) | Op::Compare(_) | Op::Convert | Op::Builtin(_) => {
                let inputs: Vec<Scalar> = node.args.iter().map(Expr::as_scalar).collect::<Option<_>>()?;
                scalar(arithmetic::apply(&node.kind, &inputs, node.ty)?)
            }
            _ => return None,
        })
    }

    fn part_of(&mut self, whole: &Expr, offset: u32, part: &Expr) -> Option<Expr> {
        match &whole.kind {
            Op::Scalar(value) => Some(self.constant_from(part.ty, &value.bytes()[offset as usize..], part.origin)),
            Op::Image(bytes) => Some(self.constant_from(part.ty, &bytes[offset as usize..], part.origin)),
            Op::Build(offsets) if self.out.types.is_constant(whole) && !is_poisoned(whole) => {
                let position = offsets.iter().position(|&at| at == offset)?;
                Some(Expr { origin: part.origin, ..whole.args[position].clone() })
            }
            _ => None,
        }
    }

    fn constant_length(&self, value: &Expr) -> Option<i32> {
        match (self.out.types.items(value.ty), &value.kind) {
            (None, _) => self.constant_text(value).map(|text| text.len() as i32),
            (Some(items), Op::Image(bytes)) => {
                Some(if items.is_list { i32::read(bytes) } else { items.capacity as i32 })
            }
            _ => None,
        }
    }

    /// How a constant prints, unless that depends on the host, as it does for names and objects.
    fn printed(&self, value: &Expr, decimals: Option<u32>) -> Option<String> {
        match value.as_scalar() {
            Some(scalar) => format::plain_scalar(&self.out.types, value.ty, scalar, decimals),
            None => self.constant_text(value).map(String::from),
        }
    }
}
