//! Expressions, patterns and JSX.

use oxc_ast::ast::{
    Argument, ArrayExpressionElement, ArrowFunctionBody, AssignmentTarget,
    AssignmentTargetMaybeDefault, AssignmentTargetProperty, BindingPattern, CallExpression,
    ChainElement, Expression, JSXAttributeItem, JSXAttributeValue, JSXChild, JSXElement,
    JSXExpressionContainer, MemberExpression, ObjectPropertyKind, PropertyKey,
    SimpleAssignmentTarget, TemplateLiteral,
};

use super::{Script, span};
use crate::engine::syntax::details::OTHER_TYPE;
use crate::engine::syntax::{Kind, Node, literal};
use crate::prelude::*;

impl Script<'_> {
    pub(super) fn optional(&self, expression: Option<&Expression>) -> Node {
        expression.map_or(Node::absent(), |expression| self.expression(expression))
    }

    pub(super) fn expression(&self, expression: &Expression) -> Node {
        self.descend(expression, || self.translate(expression))
    }

    fn translate(&self, expression: &Expression) -> Node {
        use Expression as E;
        let lower = |inner| self.expression(inner);
        match expression {
            E::BooleanLiteral(it) => Node::leaf(Kind::Constant, it.value.to_string()),
            E::NullLiteral(_) => Node::leaf(Kind::Constant, "null"),
            E::NumericLiteral(it) => Node::leaf(Kind::Number, it.value.to_string()),
            E::BigIntLiteral(it) => {
                Node::leaf(Kind::Number, it.value.as_str()).with_detail(OTHER_TYPE)
            }
            E::StringLiteral(it) => Node::leaf(Kind::Text, it.value.as_str()),
            E::RegExpLiteral(it) => {
                Node::leaf(Kind::Regex, format!("{}/{}", it.regex.pattern.text, it.regex.flags))
            }
            E::TemplateLiteral(it) => literal::template(self.template_parts(it)),
            E::TaggedTemplateExpression(it)
                if it.tag.is_specific_member_access("String", "raw")
                    && let [only] = it.quasi.quasis.as_slice() =>
            {
                Node::leaf(Kind::Text, only.value.raw.as_str())
            }
            E::TaggedTemplateExpression(it) => Node::call(
                lower(&it.tag),
                [Node::new(Kind::Other, "tagged", self.template_parts(&it.quasi))],
            ),
            E::Identifier(it) if it.name == "undefined" => Node::leaf(Kind::Constant, "undefined"),
            E::Identifier(it) => Node::leaf(Kind::Name, it.name.as_str()),
            E::ThisExpression(_) => Node::leaf(Kind::Name, "this"),
            E::ArrayExpression(it) => {
                let item = |item: &ArrayExpressionElement| match item {
                    ArrayExpressionElement::SpreadElement(it) => self.spread("*", &it.argument),
                    item => self.optional(item.as_expression()),
                };
                Node::of(Kind::List, it.elements.iter().map(item).collect::<Vec<_>>())
            }
            E::ObjectExpression(it) => {
                let entry = |entry: &ObjectPropertyKind| match entry {
                    ObjectPropertyKind::SpreadProperty(it) => self.spread("**", &it.argument),
                    ObjectPropertyKind::ObjectProperty(it) => {
                        let pair = [self.key(&it.key), self.expression(&it.value)];
                        Node::of(Kind::Pair, pair).at(span(&**it))
                    }
                };
                Node::of(Kind::Map, it.properties.iter().map(entry).collect::<Vec<_>>())
            }
            E::ArrowFunctionExpression(it) => {
                let body = match &it.body {
                    ArrowFunctionBody::FunctionBody(body) => self.block(&body.statements),
                    body => Node::returning(self.optional(body.as_expression())),
                };
                let marks = Self::modifiers(it.r#async, false);
                Node::function("", marks, self.parameters(&it.params), body)
            }
            E::FunctionExpression(it) => self.function("", it),
            E::ClassExpression(it) => self.class("", it),
            E::AssignmentExpression(it) => {
                Node::assignment(it.operator.as_str(), self.target(&it.left), lower(&it.right))
            }
            E::UpdateExpression(it) => {
                let operator = if it.operator.as_str() == "++" { "+=" } else { "-=" };
                Node::assignment(operator, self.simple_target(&it.argument), literal::number("1"))
            }
            E::AwaitExpression(it) => Node::of(Kind::Await, [lower(&it.argument)]),
            E::YieldExpression(it) => Node::of(Kind::Yield, [self.optional(it.argument.as_ref())]),
            E::UnaryExpression(it) => {
                Node::new(Kind::Unary, it.operator.as_str(), [lower(&it.argument)])
            }
            E::BinaryExpression(it) => {
                Node::new(Kind::Binary, it.operator.as_str(), [lower(&it.left), lower(&it.right)])
            }
            E::LogicalExpression(it) => {
                Node::new(Kind::Binary, it.operator.as_str(), [lower(&it.left), lower(&it.right)])
            }
            E::ConditionalExpression(it) => {
                Node::of(Kind::If, [&it.test, &it.consequent, &it.alternate].map(lower))
            }
            E::CallExpression(it) => self.call(it),
            E::NewExpression(it) => Node::call(lower(&it.callee), self.arguments(&it.arguments)),
            E::ImportExpression(it) => {
                self.pass_over(expression);
                Node::call(Node::leaf(Kind::Name, "require"), [lower(&it.source)])
            }
            E::ChainExpression(it) => match &it.expression {
                ChainElement::CallExpression(it) => self.call(it),
                ChainElement::TSNonNullExpression(it) => lower(&it.expression),
                member => self.member(member.as_member_expression()),
            },
            E::SequenceExpression(it) => Node::block(it.expressions.iter().map(lower)),
            E::ParenthesizedExpression(it) => lower(&it.expression),
            E::TSAsExpression(it) => lower(&it.expression),
            E::TSSatisfiesExpression(it) => lower(&it.expression),
            E::TSTypeAssertion(it) => lower(&it.expression),
            E::TSNonNullExpression(it) => lower(&it.expression),
            E::TSInstantiationExpression(it) => lower(&it.expression),
            E::JSXElement(it) => self.element(it),
            E::JSXFragment(it) => Node::new(Kind::Other, "<>", self.content(&it.children)),
            member if member.is_member_expression() => self.member(member.as_member_expression()),
            rare => self.verbatim(rare),
        }
    }

    fn spread(&self, stars: &str, value: &Expression) -> Node {
        Node::new(Kind::Spread, stars, [self.expression(value)])
    }

    fn template_parts(&self, template: &TemplateLiteral) -> Vec<Node> {
        self.pass_over(template);
        let mut values = template.expressions.iter();
        let mut parts = Vec::new();
        for text in &template.quasis {
            parts
                .push(Node::leaf(Kind::Text, text.value.cooked.unwrap_or(text.value.raw).as_str()));
            parts.extend(values.next().map(|value| self.expression(value)));
        }
        parts
    }

    pub(super) fn key(&self, key: &PropertyKey) -> Node {
        match key.name() {
            Some(name) => {
                self.pass_over(key);
                Node::leaf(Kind::Text, name)
            }
            None => self.optional(key.as_expression()),
        }
    }

    fn call(&self, call: &CallExpression) -> Node {
        Node::call(self.expression(&call.callee), self.arguments(&call.arguments))
    }

    fn arguments(&self, arguments: &[Argument]) -> Vec<Node> {
        let argument = |argument: &Argument| match argument {
            Argument::SpreadElement(it) => self.spread("*", &it.argument),
            argument => self.optional(argument.as_expression()),
        };
        arguments.iter().map(argument).collect()
    }

    fn member(&self, member: Option<&MemberExpression>) -> Node {
        let Some(member) = member else { return Node::absent() };
        let object = self.expression(member.object());
        match member {
            MemberExpression::StaticMemberExpression(it) => {
                Node::new(Kind::Member, it.property.name.as_str(), [object])
            }
            MemberExpression::PrivateFieldExpression(it) => {
                Node::new(Kind::Member, it.field.name.as_str(), [object])
            }
            MemberExpression::ComputedMemberExpression(it) => match self.expression(&it.expression)
            {
                name if name.kind == Kind::Text => Node::new(Kind::Member, name.text, [object]),
                index => Node::of(Kind::Index, [object, index]),
            },
        }
    }

    pub(super) fn pattern(&self, pattern: &BindingPattern) -> Node {
        let rest = |stars, rest| Node::new(Kind::Spread, stars, [self.pattern(rest)]);
        self.descend(pattern, || match pattern {
            BindingPattern::BindingIdentifier(it) => Node::leaf(Kind::Name, it.name.as_str()),
            BindingPattern::AssignmentPattern(it) => {
                Node::of(Kind::Parameter, [self.pattern(&it.left), self.expression(&it.right)])
            }
            BindingPattern::ArrayPattern(it) => {
                let items = it.elements.iter();
                let items = items.map(|i| i.as_ref().map_or(Node::absent(), |i| self.pattern(i)));
                let items = items.chain(it.rest.iter().map(|it| rest("*", &it.argument)));
                Node::of(Kind::List, items.collect::<Vec<_>>())
            }
            BindingPattern::ObjectPattern(it) => {
                let pairs = it.properties.iter();
                let pairs =
                    pairs.map(|p| Node::of(Kind::Pair, [self.key(&p.key), self.pattern(&p.value)]));
                let pairs = pairs.chain(it.rest.iter().map(|it| rest("**", &it.argument)));
                Node::of(Kind::Map, pairs.collect::<Vec<_>>())
            }
        })
    }

    pub(super) fn target(&self, target: &AssignmentTarget) -> Node {
        let inner = |inner: &AssignmentTargetMaybeDefault| match inner.as_assignment_target() {
            Some(target) => self.target(target),
            None => self.verbatim(inner),
        };
        self.descend(target, || match target {
            AssignmentTarget::ArrayAssignmentTarget(it) => {
                let items =
                    it.elements.iter().map(|item| item.as_ref().map_or(Node::absent(), inner));
                Node::of(Kind::List, items.collect::<Vec<_>>())
            }
            AssignmentTarget::ObjectAssignmentTarget(it) => {
                let pair = |property: &AssignmentTargetProperty| match property {
                    AssignmentTargetProperty::AssignmentTargetPropertyIdentifier(it) => {
                        [Kind::Text, Kind::Name]
                            .map(|kind| Node::leaf(kind, it.binding.name.as_str()))
                    }
                    AssignmentTargetProperty::AssignmentTargetPropertyProperty(it) => {
                        [self.key(&it.name), inner(&it.binding)]
                    }
                };
                let pairs = it.properties.iter().map(|p| Node::of(Kind::Pair, pair(p)));
                Node::of(Kind::Map, pairs.collect::<Vec<_>>())
            }
            simple => match simple.as_simple_assignment_target() {
                Some(simple) => self.simple_target(simple),
                None => self.verbatim(simple),
            },
        })
    }

    fn simple_target(&self, target: &SimpleAssignmentTarget) -> Node {
        match target {
            SimpleAssignmentTarget::AssignmentTargetIdentifier(it) => {
                Node::leaf(Kind::Name, it.name.as_str())
            }
            member if member.is_member_expression() => self.member(member.as_member_expression()),
            typed => self.optional(typed.get_expression()),
        }
    }

    fn element(&self, element: &JSXElement) -> Node {
        let attribute = |item: &JSXAttributeItem| match item {
            JSXAttributeItem::SpreadAttribute(it) => self.spread("**", &it.argument),
            JSXAttributeItem::Attribute(it) => {
                let value = match &it.value {
                    None => Node::leaf(Kind::Constant, "true"),
                    Some(JSXAttributeValue::StringLiteral(it)) => {
                        let text = it.value.replace("&quot;", "\"").replace("&apos;", "'");
                        Node::leaf(Kind::Text, text)
                    }
                    Some(JSXAttributeValue::ExpressionContainer(it)) => self.container(it),
                    Some(rare) => self.verbatim(rare),
                };
                Node::new(Kind::Keyword, span(&it.name).text(self.source), [value])
            }
        };
        let opening = &element.opening_element;
        let mut parts = vec![Node::leaf(Kind::Name, span(&opening.name).text(self.source))];
        parts.extend(opening.attributes.iter().map(attribute));
        parts.extend(self.content(&element.children));
        Node::new(Kind::Other, "<>", parts)
    }

    fn container(&self, container: &JSXExpressionContainer) -> Node {
        self.optional(container.expression.as_expression())
    }

    /// An element's children. Formatters move the spaces between them, so text is kept as words.
    fn content(&self, children: &[JSXChild]) -> Vec<Node> {
        let lower = |child: &JSXChild| {
            self.descend(child, || match child {
                JSXChild::Text(it) => Node::leaf(Kind::Text, it.value.as_str()),
                JSXChild::Element(it) => self.element(it),
                JSXChild::Fragment(it) => Node::new(Kind::Other, "<>", self.content(&it.children)),
                JSXChild::ExpressionContainer(it) => self.container(it),
                JSXChild::Spread(it) => self.spread("*", &it.expression),
            })
        };
        let words = |node: Node| match node.kind {
            Kind::Absent => Vec::new(),
            Kind::Text => node.text.split_whitespace().map(|w| Node::leaf(Kind::Text, w)).collect(),
            _ => vec![node],
        };
        children.iter().map(lower).flat_map(words).collect()
    }
}
