quote = ->(text) { text.to_s.dup.force_encoding("UTF-8").scrub.encode(xml: :attr) }
cases = []
reporter = Module.new do
  define_method(:record) do |result|
    outcome = result.skipped? ? "<skipped/>" : result.passed? ? "" : "<failure message=#{quote[result.failure.message]}/>"
    name, file = result.name.sub(/\Atest_\d{4,}_/, ""), result.source_location.first
    cases << "<testsuite><testcase classname=#{quote[result.klass]} name=#{quote[name]} file=#{quote[file]}>#{outcome}</testcase></testsuite>"
    super(result)
  end
  define_method(:report) do
    File.write(path, "<testsuites>#{cases.slice!(0..).join("\n")}</testsuites>", mode: "a")
    super()
  end
end
