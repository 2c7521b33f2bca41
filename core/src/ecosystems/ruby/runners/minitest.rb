# Runs minitest. Arguments: a JUnit report to write, patterns of files, minitest's options.
path, broken = File.expand_path(ARGV.shift), false
patterns = ARGV.take_while { |word| !word.start_with?("-") }
without, options = ARGV.drop(patterns.size).partition { |word| word.start_with?("--without=") }
ARGV.replace(options)
# reporter.rb
(Dir.glob(patterns) - Dir.glob(without.map { |word| word[10..] })).uniq.sort.each do |file|
  require File.expand_path(file)
rescue StandardError, ScriptError => error
  warn error.full_message
  broken = cases << "<testsuite name=#{quote[file]}><error message=#{quote[error.message]}/></testsuite>"
end
require "minitest/autorun"
reporter.define_method(:passed?) { !broken && super() }
Minitest::CompositeReporter.prepend(reporter)
