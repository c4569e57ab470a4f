//! Lowering a [`Split`] function: its pieces, and a trunk that calls one after another.
//!
//! Locals stay in the frame. A piece is told which block to start at, and gives the piece and block to go on with.

use super::calls::scalar_result;
use super::lowering::{Home, Lowering, signature_of};
use super::memory::ANY_ADDRESS;
use super::split::Split;
use crate::ir::LocalKind;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, Signature, Value};
use cranelift_codegen::isa::CallConv;
use cranelift_frontend::Switch;
use std::collections::BTreeMap;

/// In place of a piece and block: the function has returned, or was cancelled.
pub(super) const FINISHED: i64 = -1;

/// The context, instance, frame, budget, depth of recursion, room for an aggregate result, shared room and block.
pub(super) fn signature() -> Signature {
    signature_of(CallConv::SystemV, [I64, I64, I64, I64, I32, I64, I64, I32], [I64, I64])
}

impl Lowering<'_> {
    pub fn trunk(&mut self, split: &Split, args: &[Value]) {
        let (function, nothing) = (&split.function, self.long(0));
        self.b.def_var(self.budget, nothing);
        let (room, params) = self.take_hidden_arguments(function, args);
        self.hook_entry(function, params);
        let shared = self.argument_room(split.shared_bytes);
        for ((param, &arg), address) in function.params().iter().zip(params).zip(&split.addresses) {
            match address {
                Some(offset) => _ = self.b.ins().store(ANY_ADDRESS, arg, shared, *offset as i32),
                None => {
                    let home = self.plus(self.own.frame, param.offset);
                    self.store(home, param.ty, arg);
                }
            }
        }
        let (turn, finished) = (self.b.create_block(), self.b.create_block());
        let next = self.b.append_block_param(turn, I64);
        self.jump(turn, &[nothing]);
        self.b.switch_to_block(turn);
        let (piece, block) = (self.b.ins().ushr_imm_u(next, 32), self.b.ins().ireduce(I32, next));
        let calls: Vec<Block> = split.pieces.iter().map(|_| self.b.create_block()).collect();
        let mut switch = Switch::new();
        (0..).zip(&calls).for_each(|(number, &call)| switch.set_entry(number, call));
        switch.emit(&mut self.b, piece, finished);
        for (number, call) in (split.first_number..).zip(calls) {
            self.enter(call);
            let (callee, budget) = (self.import(number, signature), self.b.use_var(self.budget));
            let args = [
                self.context,
                self.own.instance,
                self.own.frame,
                budget,
                self.own.recursion,
                room.unwrap_or(nothing),
                shared,
                block,
            ];
            let call = self.b.ins().call(callee, &args);
            let results = self.b.inst_results(call).to_vec();
            self.b.def_var(self.budget, results[0]);
            self.jump(turn, &results[1..]);
        }
        self.enter(finished);
        let result = scalar_result(self.program, function).map(|ty| self.b.ins().load(ty, ANY_ADDRESS, shared, 0));
        self.leave(function, result);
    }

    pub fn piece(&mut self, split: &Split, number: usize, args: &[Value]) {
        let (function, piece) = (&split.function, &split.pieces[number]);
        let &[instance, frame, budget, recursion, room, shared, start] = args else {
            unreachable!("that is its signature")
        };
        (self.own.instance, self.own.frame, self.own.recursion, self.own.shared) =
            (instance, frame, recursion, Some(shared));
        (self.own.embed_path, self.own.frame_bytes) = (function.embed_path, function.facts.frame_bytes);
        self.b.def_var(self.budget, budget);
        let homes = function.locals.iter().zip(&split.addresses).map(|(local, address)| match address {
            Some(offset) => Home::Shared(*offset),
            None if local.kind == LocalKind::Alias => Home::Pointer(None),
            None => Home::Frame(local.offset),
        });
        self.own.homes = homes.collect();

        let own = &function.blocks[piece.blocks.clone()];
        let targets = own.iter().flat_map(|block| block.exit.targets()).map(|target| target.0 as usize);
        let mut blocks = BTreeMap::new();
        piece
            .blocks
            .clone()
            .chain(targets)
            .for_each(|index| _ = blocks.entry(index).or_insert_with(|| self.b.create_block()));
        let (mut switch, mut entrances) =
            (Switch::new(), piece.entrances.iter().map(|&index| (index, blocks[&(index as usize)])));
        let (_, first) = entrances.next().unwrap_or_else(|| unreachable!("flow reaches every block"));
        entrances.for_each(|(index, block)| switch.set_entry(index.into(), block));
        switch.emit(&mut self.b, start, first);

        let room = self.types().is_aggregate(function.result).then_some(room);
        for (&index, &block) in &blocks {
            self.b.switch_to_block(block);
            match piece.blocks.contains(&index) {
                true => self.block(function, &function.blocks[index], &|target| blocks[&(target.0 as usize)], room),
                false => self.leave_piece((split.piece_of(index) << 32 | index) as i64),
            }
        }
        self.finish_cancelled(function);
    }

    pub fn leave_piece(&mut self, next: i64) {
        let results = [self.b.use_var(self.budget), self.long(next)];
        self.b.ins().return_(&results);
    }
}
