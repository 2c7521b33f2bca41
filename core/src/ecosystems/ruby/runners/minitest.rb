# Runs minitest. Arguments: a JUnit report to write, patterns of files, minitest's options.
report, cases, broken = File.expand_path(ARGV.shift), [], false
patterns = ARGV.take_while { |word| !word.start_with?("-") }
without, options = ARGV.drop(patterns.size).partition { |word| word.start_with?("--without=") }
ARGV.replace(options)
quote = ->(text) { text.to_s.dup.force_encoding("UTF-8").scrub.encode(xml: :attr) }
(Dir.glob(patterns) - Dir.glob(without.map { |word| word[10..] })).uniq.sort.each do |file|
  require File.expand_path(file)
rescue StandardError, ScriptError => error
  warn error.full_message
  broken = cases << "<testsuite name=#{quote[file]}><error message=#{quote[error.message]}/></testsuite>"
end
require "minitest/autorun"
Minitest::CompositeReporter.prepend(Module.new do
  define_method(:record) do |result|
    outcome = result.skipped? ? "<skipped/>" : result.passed? ? "" : "<failure message=#{quote[result.failure.message]}/>"
    name, file = result.name.sub(/\Atest_\d{4,}_/, ""), result.source_location.first
    cases << "<testsuite><testcase classname=#{quote[result.klass]} name=#{quote[name]} file=#{quote[file]}>#{outcome}</testcase></testsuite>"
    super(result)
  end
  define_method(:report) do
    File.write(report, "<testsuites>#{cases.join("\n")}</testsuites>")
    super()
  end
  define_method(:passed?) { !broken && super() }
end)
