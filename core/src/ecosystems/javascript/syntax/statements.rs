//! Statements, declarations and modules.

use oxc_ast::ast::{
    Class, ClassElement, Declaration, ExportDefaultDeclarationKind, Expression, ForStatementInit,
    ForStatementLeft, FormalParameters, Function, ImportDeclaration, ImportDeclarationSpecifier,
    ModuleDeclaration, Statement, SwitchStatement, TryStatement, VariableDeclaration,
};

use super::{Script, span};
use crate::engine::syntax::{Kind, Node, concrete};
use crate::prelude::*;

impl Script<'_> {
    pub(super) fn block(&self, statements: &[Statement]) -> Node {
        Node::block(statements.iter().map(|statement| self.statement(statement)))
    }

    fn statement(&self, statement: &Statement) -> Node {
        use Statement as S;
        let body = |inner| self.statement(inner);
        self.descend(statement, || match statement {
            S::BlockStatement(it) => self.block(&it.body),
            S::ExpressionStatement(it) => self.expression(&it.expression),
            S::EmptyStatement(_) | S::DebuggerStatement(_) => {
                self.pass_over(statement);
                Node::absent()
            }
            S::BreakStatement(_) => Node::of(Kind::Break, []),
            S::ContinueStatement(_) => Node::of(Kind::Continue, []),
            S::ReturnStatement(it) => Node::of(Kind::Return, [self.optional(it.argument.as_ref())]),
            S::ThrowStatement(it) => Node::of(Kind::Throw, [self.expression(&it.argument)]),
            S::LabeledStatement(it) => body(&it.body),
            S::IfStatement(it) => {
                let otherwise = it.alternate.as_ref().map_or(Node::absent(), body);
                Node::of(Kind::If, [self.expression(&it.test), body(&it.consequent), otherwise])
            }
            S::WhileStatement(it) => {
                Node::of(Kind::While, [self.expression(&it.test), body(&it.body)])
            }
            S::DoWhileStatement(it) => {
                let again = Node::new(Kind::Other, "do", [self.expression(&it.test)]);
                Node::of(Kind::While, [again, body(&it.body)])
            }
            S::ForStatement(it) => {
                let start = match &it.init {
                    Some(ForStatementInit::VariableDeclaration(it)) => self.variables(it),
                    start => self.optional(start.as_ref().and_then(|it| it.as_expression())),
                };
                let (test, update) =
                    (self.optional(it.test.as_ref()), self.optional(it.update.as_ref()));
                let repeated = Node::of(Kind::While, [test, body(&it.body), update]);
                Node::block([start, repeated.at(span(statement))])
            }
            S::ForOfStatement(it) => self.each("items", &it.left, &it.right, &it.body),
            S::ForInStatement(it) => self.each("keys", &it.left, &it.right, &it.body),
            S::SwitchStatement(it) => self.switch(it),
            S::TryStatement(it) => self.attempt(it),
            other => match (other.as_declaration(), other.as_module_declaration()) {
                (Some(declaration), _) => self.declaration(declaration),
                (_, Some(declaration)) => self.module_declaration(declaration),
                _ => self.verbatim(other),
            },
        })
    }

    fn each(
        &self,
        over: &str,
        left: &ForStatementLeft,
        items: &Expression,
        body: &Statement,
    ) -> Node {
        let pattern = match left {
            ForStatementLeft::VariableDeclaration(it) => {
                it.declarations.first().map(|variable| self.pattern(&variable.id))
            }
            target => target.as_assignment_target().map(|target| self.target(target)),
        };
        let parts =
            [pattern.unwrap_or(Node::absent()), self.expression(items), self.statement(body)];
        Node::new(Kind::For, over, parts)
    }

    fn switch(&self, switch: &SwitchStatement) -> Node {
        let (mut branches, mut otherwise) = (Vec::new(), Node::absent());
        let mut values = Vec::new();
        for case in &switch.cases {
            let body = concrete::case_body(self.block(&case.consequent).children);
            values.extend(case.test.as_ref().map(|value| self.expression(value)));
            if case.test.is_none() {
                otherwise = body;
            } else if !case.consequent.is_empty() {
                branches.extend([concrete::is_one_of(core::mem::take(&mut values)), body]);
            }
        }
        concrete::choice(self.expression(&switch.discriminant), branches, otherwise)
    }

    fn attempt(&self, attempt: &TryStatement) -> Node {
        let handlers = attempt.handler.iter().map(|handler| {
            let binding =
                handler.param.as_ref().map_or(Node::absent(), |it| self.pattern(&it.pattern));
            Node::of(
                Kind::Catch,
                [Node::of(Kind::List, []), binding, self.block(&handler.body.body)],
            )
        });
        let handlers = Node::of(Kind::List, handlers.collect::<Vec<_>>());
        let last = attempt.finalizer.as_ref().map_or(Node::absent(), |it| self.block(&it.body));
        Node::of(Kind::Try, [self.block(&attempt.block.body), handlers, Node::absent(), last])
    }

    fn declaration(&self, declaration: &Declaration) -> Node {
        let name = declaration.id().map_or("", |id| id.name.as_str());
        match declaration {
            Declaration::VariableDeclaration(it) => self.variables(it),
            Declaration::FunctionDeclaration(it) if it.body.is_some() => self.function(name, it),
            Declaration::ClassDeclaration(it) => self.class(name, it),
            Declaration::TSEnumDeclaration(_)
            | Declaration::TSNamespaceDeclaration(_)
            | Declaration::TSImportEqualsDeclaration(_) => {
                Node::of(Kind::Declare, [Node::leaf(Kind::Name, name), self.verbatim(declaration)])
            }
            _ => Node::absent(),
        }
    }

    fn variables(&self, declaration: &VariableDeclaration) -> Node {
        let variables =
            declaration.declarations.iter().filter(|_| !declaration.declare).map(|it| {
                Node::of(Kind::Declare, [self.pattern(&it.id), self.optional(it.init.as_ref())])
            });
        Node::group(variables.collect::<Vec<_>>())
    }

    pub(super) fn modifiers(is_async: bool, is_generator: bool) -> Vec<Node> {
        let present =
            [("async", is_async), ("generator", is_generator)].into_iter().filter(|m| m.1);
        present.map(|(name, _)| Node::leaf(Kind::Name, name)).collect()
    }

    pub(super) fn function(&self, name: &str, function: &Function) -> Node {
        function.id.iter().for_each(|id| self.pass_over(id));
        let body = function.body.as_ref().map_or(Node::absent(), |it| self.block(&it.statements));
        let marks = Self::modifiers(function.r#async, function.generator);
        Node::function(name, marks, self.parameters(&function.params), body)
    }

    pub(super) fn parameters(&self, parameters: &FormalParameters) -> Vec<Node> {
        let plain = parameters.items.iter().map(|it| {
            [self.pattern(&it.pattern), self.optional(it.initializer.as_deref())].to_vec()
        });
        let rest = parameters.rest.iter();
        let rest =
            rest.map(|it| vec![Node::new(Kind::Spread, "*", [self.pattern(&it.rest.argument)])]);
        plain.chain(rest).map(|parts| Node::of(Kind::Parameter, parts)).collect()
    }

    pub(super) fn class(&self, name: &str, class: &Class) -> Node {
        let member = |member: &ClassElement| {
            self.descend(member, || match member {
                ClassElement::MethodDefinition(it) => {
                    self.function(&self.key(&it.key).text, &it.value)
                }
                ClassElement::PropertyDefinition(it) => {
                    let name = Node::leaf(Kind::Name, self.key(&it.key).text);
                    Node::of(Kind::Declare, [name, self.optional(it.value.as_ref())])
                }
                ClassElement::StaticBlock(it) => self.block(&it.body),
                rare => self.verbatim(rare),
            })
        };
        let marks: Vec<_> =
            class.decorators.iter().map(|it| self.expression(&it.expression)).collect();
        let bases: Vec<_> =
            class.heritage.iter().map(|it| self.expression(&it.expression)).collect();
        let body = Node::block(class.body.body.iter().map(member));
        Node::new(
            Kind::Class,
            name,
            [Node::of(Kind::List, marks), Node::of(Kind::List, bases), body],
        )
    }

    /// What a module exports is declared in it: the default export under the name `default`.
    fn module_declaration(&self, declaration: &ModuleDeclaration) -> Node {
        use ModuleDeclaration as M;
        let name = |name: &str| Node::leaf(Kind::Name, name);
        let export = |exported: &str, value| Node::of(Kind::Declare, [name(exported), value]);
        if matches!(declaration, M::ExportNamedDeclaration(_)) {
            self.pass_over(declaration);
        }
        match declaration {
            M::ImportDeclaration(it) => imports(it),
            M::ExportDeclaration(it) => self.declaration(&it.declaration),
            M::ExportNamedDeclaration(it) => {
                let renamed =
                    it.specifiers.iter().filter(|it| it.local.name() != it.exported.name());
                let exports = renamed.map(|it| export(&it.exported.name(), name(&it.local.name())));
                Node::group(exports.collect::<Vec<_>>())
            }
            M::ExportFromDeclaration(from) => {
                let imports = from.specifiers.iter().map(|it| {
                    Node::import(
                        &from.source.value,
                        Some(&it.exported.name()),
                        Some(&it.local.name()),
                    )
                });
                Node::group(imports.collect::<Vec<_>>())
            }
            M::ExportAllDeclaration(it) => match &it.exported {
                Some(exported) => Node::import(&it.source.value, Some(&exported.name()), None),
                None => Node::import(&it.source.value, None, Some("*")),
            },
            M::ExportDefaultDeclaration(it) => {
                let definition = match &it.declaration {
                    ExportDefaultDeclarationKind::FunctionDeclaration(it) => {
                        self.function(it.id.as_ref().map_or("", |id| id.name.as_str()), it)
                    }
                    ExportDefaultDeclarationKind::ClassDeclaration(it) => {
                        self.class(it.id.as_ref().map_or("", |id| id.name.as_str()), it)
                    }
                    value => return export("default", self.optional(value.as_expression())),
                };
                match definition.at(span(declaration)) {
                    unnamed if unnamed.text.is_empty() => export("default", unnamed),
                    named => {
                        let alias = export("default", name(&named.text));
                        Node::group([named, alias])
                    }
                }
            }
            M::TSExportAssignment(it) => export("default", self.expression(&it.expression)),
            M::TSNamespaceExportDeclaration(_) => Node::absent(),
        }
    }
}

fn imports(declaration: &ImportDeclaration) -> Node {
    let module = declaration.source.value.as_str();
    let Some(specifiers) = &declaration.specifiers else { return Node::import(module, None, None) };
    let import = |specifier: &ImportDeclarationSpecifier| {
        let member = match specifier {
            ImportDeclarationSpecifier::ImportSpecifier(it) => Some(it.imported.name().as_str()),
            ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => Some("default"),
            ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => None,
        };
        Node::import(module, Some(&specifier.local().name), member)
    };
    let values = specifiers.iter().filter(|_| declaration.import_kind.is_value());
    Node::group(values.map(import).collect::<Vec<_>>())
}
