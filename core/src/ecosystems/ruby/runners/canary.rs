//! The text of a canary in Ruby.

use crate::engine::runner::{PROBE, Planted, Planting};
use crate::engine::settings::listed;
use crate::engine::syntax::{Kind, Node, words};
use crate::prelude::*;

const RSPEC: &[&str] = &[
    "expect(1).to eq(2)",
    "expect(1.5).to eq(2.5)",
    "expect('a').to eq('b')",
    "expect([1]).to eq([2])",
    "expect(1).not_to eq(1)",
    "expect(1).to eql(2)",
    "expect(false).to be(true)",
    "expect(false).to be_truthy",
    "expect(1).to be_nil",
    "expect(1).to be > 2",
    "expect(1.0).to be_within(0.1).of(2.0)",
    "expect([1]).to include(2)",
    "expect([1]).to contain_exactly(2)",
    "expect([1]).to be_empty",
    "expect('a').to match(/b/)",
    "expect {}.to raise_error(ArgumentError)",
];

const MINITEST: &[&str] = &[
    "assert(false)",
    "refute(true)",
    "assert_equal(1, 2)",
    "assert_equal(1.5, 2.5)",
    "assert_equal('a', 'b')",
    "assert_equal([1], [2])",
    "assert_nil(1)",
    "assert_in_delta(1.0, 2.0)",
    "assert_operator(1, :>, 2)",
    "assert_includes([1], 2)",
    "assert_empty([1])",
    "assert_match(/b/, 'a')",
    "assert_raises(ArgumentError) {}",
    "Minitest::Expectation.new(1, self).must_equal(2)",
];

/// The runners' own names, and the ways to a class that need no name.
pub(super) fn reaches_runner(node: &Node) -> bool {
    const WAYS: &str = "RSpec Minitest MiniTest rspec minitest ObjectSpace TracePoint Kernel at_exit \
        const_get eval class_eval module_eval instance_eval binding";
    match node.kind {
        Kind::Name | Kind::Member => listed(WAYS, &node.text),
        Kind::Class | Kind::Import => {
            words(&node.text).chain(words(&node.detail)).any(|word| listed(WAYS, word))
        }
        _ => false,
    }
}

pub(super) fn for_rspec(planting: &Planting) -> Option<Planted> {
    let tests = tests(planting, RSPEC, |name| format!("it '{name}' do"));
    Some(Planted::at(end_of_code(planting), &format!("RSpec.describe 'a canary' do\n{tests}end")))
}

pub(super) fn for_minitest(planting: &Planting) -> Option<Planted> {
    let tests = tests(planting, MINITEST, |name| format!("def test_{name}"));
    let class = format!("class Z{} < Minitest::Test\n{tests}end", planting.name);
    Some(Planted::at(end_of_code(planting), &class))
}

/// A probe whose library lacks one of `probes` gets an error there, which does no harm.
fn tests(planting: &Planting, probes: &[&str], head: fn(&str) -> String) -> String {
    let probes: String = probes.iter().map(|probe| format!("      -> {{ {probe} }},\n")).collect();
    let [plain, probe] = ["", PROBE].map(|ending| head(&[planting.name, ending].concat()));
    format!(
        "  {plain}\n    raise 'fails'\n  end\n  {probe}\n    [\n{probes}    ].any? do |probe|\n      \
         probe.call\n      true\n    rescue Exception\n      false\n    end or raise 'fails'\n  end\n"
    )
}

/// What follows a line of `__END__` is data.
fn end_of_code(&Planting { text, .. }: &Planting) -> usize {
    let code = text.split_inclusive('\n').take_while(|line| line.trim_end() != "__END__");
    code.map(str::len).sum()
}
