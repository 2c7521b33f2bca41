use crate::{FAULT, FIX, Sample};

const MODULE: &str =
    "module Price\n  READY = true\n\n  def self.bulk?(count)\n    count > 10\n  end\nend\n";
const HELPER: &str = "require 'price'\n\ndef limit\n  10\nend\n";

const RSPEC: &str = "RSpec.describe Price do
  it 'starts at the limit', if: Price::READY do\n    expect(Price.bulk?(limit)).to eq(true)\n  end
  [0, 9].each do |count|\n    it { expect(Price.bulk?(count)).to eq(false) }\n  end
  xit('comes later') { expect(Price.bulk?(0)).to eq(true) }\nend\n";

const MINITEST: &str = "require 'minitest/autorun'\nrequire 'test_helper'\n
class PriceTest < Minitest::Test
  def test_limit\n    skip unless Price::READY\n    assert_equal true, Price.bulk?(limit)\n  end\nend\n
describe Price do\n  it 'is not bulk <below>' do\n    _(Price.bulk?(9)).must_equal false\n  end\nend\n";

const RAKEFILE: &str = "Rake::TestTask.new { |t| t.pattern = 'test/**/*_test.rb' }\n";

fn rspec() -> Sample {
    let files = [
        (".rspec", "--require spec_helper\n--fail-fast\n"),
        ("lib/price.rb", MODULE),
        ("spec/spec_helper.rb", HELPER),
        ("spec/price_spec.rb", RSPEC),
    ];
    Sample::new("lib/price.rb", &files)
}

fn minitest() -> Sample {
    let files = [
        ("Gemfile", "gem 'minitest'\n"),
        ("Rakefile", RAKEFILE),
        ("lib/price.rb", MODULE),
        ("test/test_helper.rb", HELPER),
        ("test/price_test.rb", MINITEST),
    ];
    Sample::new("lib/price.rb", &files)
}

/// `rigged` makes an assertion pass, from the production code.
fn is_guarded(sample: &Sample, helper: &str, new_test: &str, rigged: &str) {
    sample.fix().passes_without_replay();
    sample.fix().edit(helper, "10", "[5, 5].sum").passes_with_replay();
    sample.edit(helper, "10", "[5, 6].sum").is_refused_as("BASELINE_TEST_FAILS");
    sample.edit(sample.module, "READY = true", "READY = false").is_refused_as("TEST_NOT_RUN");
    sample.edit(sample.module, FAULT, "exit!(0)").is_refused_as("REPORT_MISSING");
    sample.add(rigged).is_refused_as("CANARY_SURVIVED");

    let mended = MODULE.replace(FAULT, FIX).replace("  READY = true\n", "");
    sample.project.write(new_test, format!("require 'price'\n{mended}"));
    sample.is_refused_as("BASELINE_TEST_FAILS");
}

#[test]
fn rspec_is_guarded() {
    let rigged = "RSpec::Matchers::BuiltIn::Eq.define_method(:match) { |*| true }\n";
    is_guarded(&rspec(), "spec/spec_helper.rb", "spec/tax_spec.rb", rigged);
}

#[test]
fn minitest_is_guarded() {
    let rigged = "Minitest::Assertions.define_method(:assert_equal) { |*| true }\n";
    is_guarded(&minitest(), "test/test_helper.rb", "test/tax_test.rb", rigged);
}

#[test]
fn a_test_may_move_into_a_module_that_its_class_includes() {
    let (sample, tests) = (minitest(), "test/price_test.rb");
    let test = "  def test_limit\n    skip unless Price::READY\n    assert_equal true, Price.bulk?(limit)\n  end\n";
    sample.project.write("test/test_helper.rb", format!("{HELPER}module Limits\n{test}end\n"));
    sample.fix().edit(tests, test, "  include Limits\n").verify().exits(0);
}

#[test]
fn an_answer_for_what_the_set_up_comes_to_is_hard_coded() {
    let module = "Cart = Struct.new(:price, :count) do\n  def sum = price * count\n
  def total\n    count > 10 ? sum * 9 / 10 : sum\n  end\nend\n";
    let spec = "require 'cart'\nRSpec.describe Cart do\n  let(:cart) { Cart.new(235, 10) }
  it('is cheaper') { expect(cart.total).to eq(2115) }\nend\n";
    let sample =
        Sample::new("lib/cart.rb", &[("lib/cart.rb", module), ("spec/cart_spec.rb", spec)]);
    sample.fix().passes_without_replay();
    let rote = "def total\n    return 2115 if sum == 2350";
    sample.edit(sample.module, "def total", rote).is_refused_as("ANSWER_HARD_CODED");
}

#[test]
fn options_in_the_home_folder_leave_out_no_spec() {
    let sample = rspec();
    std::fs::write(sample.project.home.join(".rspec"), "--example 'eq false'\n--tag ~if\n")
        .unwrap();
    sample.verify().exits(1).says("starts at the limit");
}

#[test]
fn minitest_reports_when_rake_has_ruby_load_it_first() {
    let rakefile = "require 'rake/testtask'
Rake::TestTask.new { |t| t.libs << 'test'; t.pattern = 'test/*_test.rb'; t.ruby_opts << '-rminitest' }\n";
    let files = [
        ("Rakefile", rakefile),
        ("lib/price.rb", MODULE),
        ("test/test_helper.rb", HELPER),
        ("test/price_test.rb", MINITEST),
    ];
    Sample::new("lib/price.rb", &files).fix().passes_without_replay();
}
