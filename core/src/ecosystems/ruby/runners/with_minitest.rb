# Runs a command that starts minitest. Arguments: a JUnit report to write, the command.
path = File.expand_path(ARGV.shift)
File.write("#{path}.rb", "path, options = #{[path, ENV["RUBYOPT"]].inspect}\n" + <<~'HOOK')
  quote = ->(text) { text.to_s.dup.force_encoding("UTF-8").scrub.encode(xml: :attr) }
  cases = []
  reporter = Module.new do
    define_method(:start) { ENV["RUBYOPT"] = options; super() }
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
  name = Module.instance_method(:name)
  TracePoint.new(:class) do |point|
    next unless name.bind(point.self).call == "Minitest::CompositeReporter"
    point.self.prepend(reporter)
    point.disable
  end.enable
HOOK
ENV["RUBYOPT"], ENV["DISABLE_SPRING"] = "#{ENV["RUBYOPT"]} -r#{path}.rb", "1"
exec(*ARGV)
