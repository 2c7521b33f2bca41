use std::path::Path;

use super::{installed, set_up};
use crate::Sample;
use crate::sandbox::Sandbox;

const PYTHON: (&str, &str) = ("shop/price.py", "def is_bulk(count):\n    return count > 10\n");
const LIMIT: (&str, &str) = ("shop/tests/helpers.py", "def limit():\n    return 10\n");

fn python(files: &[(&str, &str)]) -> Sandbox {
    let packages = [("shop/__init__.py", ""), ("shop/tests/__init__.py", "")];
    let ignored = (".gitignore", ".venv\n__pycache__\n");
    Sandbox::repository(&[&[PYTHON, LIMIT, ignored], &packages[..], files].concat())
}

/// Gives the project a `.venv` with the packages of the environment at `other`.
fn make_environment(project: &Sandbox, other: &Path) {
    let packages = format!("{}/lib/python3*/site-packages", other.display());
    let link = format!("ls -d {packages} > $(ls -d .venv/lib/python3*)/site-packages/other.pth");
    set_up(project, &format!("python3 -m venv --without-pip .venv && {link}"));
}

#[test]
fn django_in_an_environment_that_is_not_activated() {
    let manage = "import os, sys\nfrom django.core.management import execute_from_command_line\n
if __name__ == '__main__':\n    execute_from_command_line(sys.argv)\n";
    let settings =
        "SECRET_KEY = 'x'\nINSTALLED_APPS = ['django.contrib.contenttypes', 'django.contrib.auth']
DATABASES = {'default': {'ENGINE': 'django.db.backends.sqlite3'}}\n";
    let tests = "from django.contrib.auth.models import User\nfrom django.test import TestCase\n
from shop import price\nfrom .helpers import limit\n\nclass Price(TestCase):
    def test_limit(self):\n        self.assertEqual(price.is_bulk(limit() + User.objects.count()), True)\n";
    let project = python(&[
        ("manage.py", manage),
        ("shop/settings.py", settings),
        ("shop/tests/test_price.py", tests),
        ("Makefile", "test:\n\tDJANGO_SETTINGS_MODULE=shop.settings python manage.py test shop\n"),
    ]);
    make_environment(&project, &installed("python"));
    Sample::of(project, PYTHON.0).is_guarded(LIMIT.0, "10", "sum([5, 6])");
}

const PYTEST: (&str, &str) = (
    "shop/tests/test_price.py",
    "from shop import price\nfrom .helpers import limit\n\ndef test_limit():\n    assert price.is_bulk(limit())\n",
);

#[test]
fn uv() {
    let manifest = "[project]\nname = 'shop'\nversion = '1'\nrequires-python = '>=3.11'
[dependency-groups]\ntest = ['pytest']\n";
    let project = python(&[("pyproject.toml", manifest), PYTEST]);
    set_up(&project, "uv sync --quiet --group test");
    let sample = Sample::of(project, PYTHON.0);
    assert!(sample.project.read(".agentic/checks.json").contains("--group=test"));
    sample.is_guarded(LIMIT.0, "10", "sum([5, 6])");
}

#[test]
fn poetry() {
    let manifest = "[tool.poetry]\npackage-mode = false\n";
    let sample =
        Sample::of(python(&[("pyproject.toml", manifest), ("poetry.lock", ""), PYTEST]), PYTHON.0);
    make_environment(&sample.project, &installed("../python"));
    assert!(sample.project.read(".agentic/checks.json").contains("\"poetry\""));
    sample.is_guarded(LIMIT.0, "10", "sum([5, 6])");
}

const RUBY: (&str, &str) = ("lib/price.rb", "def bulk?(count)\n  count > 10\nend\n");

fn ruby(library: &str, parent: &str, files: &[(&str, &str)]) -> Sample {
    let helper = format!("{library}\nrequire_relative '../lib/price'\n\ndef limit\n  10\nend\n");
    let tests = format!(
        "require 'test_helper'\n\nclass PriceTest < {parent}
  def test_limit\n    assert_equal true, bulk?(limit)\n  end\nend\n"
    );
    let own = [RUBY, ("test/test_helper.rb", &helper), ("test/price_test.rb", &tests)];
    Sample::new(RUBY.0, &[&own, files].concat())
}

const RAKEFILE: (&str, &str) = (
    "Rakefile",
    "require 'rake/testtask'\ntask(:prepare) { ENV['PREPARED'] = '1' }
Rake::TestTask.new(test: :prepare) { |t| t.libs << 'test'; t.pattern = 'test/*_test.rb' }\n",
);

#[test]
fn rake_with_a_task_that_the_tests_need() {
    let library = "ENV.fetch('PREPARED')\nrequire 'minitest/autorun'";
    let sample = ruby(library, "Minitest::Test", &[RAKEFILE]);
    sample.is_guarded("test/test_helper.rb", "10", "[5, 6].sum");
}

#[test]
fn rake_with_test_unit() {
    let sample = ruby("require 'test/unit'", "Test::Unit::TestCase", &[RAKEFILE]);
    sample.is_reported_as("only the exit status is seen");
}

#[test]
fn rails() {
    let application = "require 'rails'\nrequire 'action_controller/railtie'\nrequire 'rails/test_unit/railtie'
class Shop < Rails::Application\n  config.eager_load = false\n  config.secret_key_base = 'x'\nend\n";
    let program =
        "#!/usr/bin/env ruby\nAPP_PATH = File.expand_path('../config/application', __dir__)
require 'rails/commands'\n";
    let files = [
        (".gitignore", "log\ntmp\n"),
        ("Gemfile", "gem 'railties'\ngem 'minitest'\n"),
        ("config.ru", ""),
        ("bin/rails", program),
        ("config/application.rb", application),
    ];
    let library =
        "require_relative '../config/application'\nShop.initialize!\nrequire 'rails/test_help'";
    let sample = ruby(library, "ActiveSupport::TestCase", &files);
    set_up(&sample.project, "chmod +x bin/rails");
    sample.project.commit();
    assert!(sample.project.read(".agentic/checks.json").contains("bin/rails"));
    sample.is_guarded("test/test_helper.rb", "10", "[5, 6].sum");
}

#[test]
fn phpunit() {
    let settings = "<phpunit bootstrap='price.php'><testsuites><testsuite name='all'>
<directory>tests</directory></testsuite></testsuites></phpunit>";
    let tests = "<?php\nclass PriceTest extends PHPUnit\\Framework\\TestCase {
  function testLimit() {\n    $this->assertTrue(is_bulk(10));\n  }\n}\n";
    let module = ("price.php", "<?php\nfunction is_bulk($count) { return $count > 10; }\n");
    let files = [("phpunit.xml.dist", settings), module, ("tests/PriceTest.php", tests)];
    let sample = Sample::new(module.0, &files);
    sample.is_reported_as("1 test passed");
    let more = "  function testSmall() {\n    $this->assertFalse(is_bulk(1));\n  }\n  function";
    sample.fix().edit("tests/PriceTest.php", "  function", more).verify().exits(0);
    sample.edit("tests/PriceTest.php", "10", "11").is_refused_as("BASELINE_TEST_FAILS");
}
