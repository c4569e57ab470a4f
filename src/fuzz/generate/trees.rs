//! Behaviour trees.

use super::{Body, Function, Generator, Routine, Standing, Variable};
use crate::graph::Parent;
use crate::ir::Type;

impl Generator {
    pub(super) fn wait_for_tree(&mut self) -> Option<()> {
        let call = self.new_tree_call()?;
        self.keep_result(Type::BOOL, &call);
        Some(())
    }

    /// `function` is an action that gives `bool`, and `marks` is what it implements.
    pub(super) fn declare_tree(&mut self, function: Function, marks: &str) -> Function {
        let standing = Standing { can_defer: true, is_in_region: true, ..Standing::default() };
        let body = Body { script: function.script, locals: function.params.clone(), standing, ..Body::default() };
        self.declaration(body, |this| {
            let signature = this.signature(&Function { result: Type::NOTHING, ..function.clone() }, false);
            this.block(&format!("tree {signature}{marks}"), |this| {
                this.several(0, 2, |this| {
                    let ty = this.any_type();
                    let value = this.expected(ty);
                    this.local("var", ty, Some(value));
                });
                this.parent();
            });
        });
        self.functions.push_mut(Function { is_finished: true, ..function }).clone()
    }

    fn new_tree_call(&mut self) -> Option<String> {
        self.may_declare().then_some(())?;
        let draft = self.draft(Routine::Action, Type::BOOL);
        let tree = self.declare_tree(draft, "");
        Some(format!("{}({})", tree.name, self.deeper(|this| this.arguments(&tree))?))
    }

    fn tree_node(&mut self) {
        if self.body.blocks < 5 && self.fuel > -12 && self.dice.percent(45) {
            return self.parent();
        }
        let leaf = self.choose(&[
            (6, &|this| {
                let (condition, period) = (this.reading_only(|this| this.varying(Type::BOOL)), this.dice.within(2..5));
                Some(Some(format!("check ({condition} != (frame() % {period} == 1))")))
            }),
            (3, &|this| {
                let (model, variable, _) = this.action_variable()?;
                Some(Some(format!("do {variable}({})", this.deeper(|this| this.arguments(&model))?)))
            }),
            (6, &|this| this.region("do", true).map(|()| None)),
            (4, &|this| {
                let result = this.dice.one_of([Type::NOTHING, Type::BOOL]);
                Some(Some(format!("do {}", this.call_of(Routine::Action, result)?)))
            }),
            (2, &|this| {
                let other = this.any_type();
                let result = this.dice.one_of([Type::NOTHING, Type::BOOL, other]);
                Some(Some(format!("do {}", this.call(result)?)))
            }),
            (2, &|this| Some(Some(format!("do {}", this.new_tree_call()?)))),
            (2, &|this| Some(Some(this.dice.one_of(["do frames(4)", "do seconds(0.1)", "keep_running"]).into()))),
            (1, &|this| Some(Some(this.dice.one_of(["succeed", "fail"]).into()))),
        ]);
        leaf.flatten().into_iter().for_each(|leaf| self.line(leaf));
    }

    fn parent(&mut self) {
        self.choose(&[
            (14, &Generator::plain_parent),
            (1, &|this| {
                this.block("random selector", |this| _ = this.several(0, 3, Generator::weighted_child));
                Some(())
            }),
            (1, &|this| {
                let ty = this.sequence_type()?;
                let (name, items, item) = (this.new_name("item"), this.varying(ty), this.types.items(ty)?.item);
                this.block(&format!("for {name} in {items}"), |this| {
                    this.body.locals.push(Variable { name, ty: item, is_mutable: false });
                    this.tree_node();
                });
                Some(())
            }),
            (2, &Generator::switch),
        ]);
    }

    fn plain_parent(&mut self) -> Option<()> {
        // Half are drawn from those with several children, which are the first.
        let count = if self.dice.percent(50) { Parent::Parallel as usize + 1 } else { Parent::ALL.len() };
        let &(kind, words, _) = self.dice.pick(&Parent::ALL[..count])?;
        let is_varied = self.dice.percent(40);
        let arguments = match kind {
            Parent::Parallel if is_varied => {
                let counts = ["successes", "failures"].map(|name| (name.into(), self.small_count()));
                format!("({})", self.argument_list(counts.into()))
            }
            Parent::Parallel => self.dice.one_of(["", "(successes: 1)", "(failures: all)", "(1, 2)"]).into(),
            Parent::Repeat | Parent::Retry if is_varied => format!("({})", self.small_count()),
            Parent::Repeat | Parent::Retry => self.dice.one_of(["", "(2)", "(3)"]).into(),
            Parent::Timeout | Parent::Cooldown | Parent::Delay if is_varied => {
                format!("({} % 0.1)", self.varying(Type::DOUBLE))
            }
            Parent::Timeout | Parent::Cooldown | Parent::Delay => self.dice.one_of(["(0.02)", "(0.05)"]).into(),
            _ => String::new(),
        };
        let count = if kind.has_one_child() { 1 } else { self.dice.one_of([0, 1, 2, 2, 2, 2, 3, 3, 4]) };
        self.block(&format!("{words}{arguments}"), |this| (0..count).for_each(|_| this.tree_node()));
        Some(())
    }

    fn small_count(&mut self) -> String {
        format!("({} % 4)", self.varying(Type::INT))
    }

    fn weighted_child(&mut self) {
        if self.dice.percent(50) {
            return self.tree_node();
        }
        let head = format!("weight({})", self.varying(Type::FLOAT));
        self.block(&head, Generator::tree_node);
    }

    fn switch(&mut self) -> Option<()> {
        let is_reactive = self.dice.percent(50);
        let (value, arms) = if is_reactive { self.reading_only(Generator::match_parts) } else { self.match_parts() };
        self.block(&format!("{}match {value}", if is_reactive { "reactive " } else { "" }), |this| {
            for arm in arms {
                let before = std::mem::take(&mut this.body.text);
                this.tree_node();
                let node = std::mem::replace(&mut this.body.text, before);
                this.line(format!("{arm} => {}", node.trim()));
            }
        });
        Some(())
    }
}
