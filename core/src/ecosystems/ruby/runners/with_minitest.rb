# Runs a command that starts minitest. Arguments: a JUnit report to write, the command.
path = File.expand_path(ARGV.shift)
File.write("#{path}.rb", "path, options = #{[path, ENV["RUBYOPT"]].inspect}\n" + <<~'HOOK')
  # reporter.rb
  reporter.define_method(:start) { ENV["RUBYOPT"] = options; super() }
  Minitest::CompositeReporter.prepend(reporter) if defined?(Minitest::CompositeReporter)
  name = Module.instance_method(:name)
  TracePoint.new(:class) do |point|
    next unless name.bind(point.self).call == "Minitest::CompositeReporter"
    point.self.prepend(reporter)
    point.disable
  end.enable
HOOK
ENV["RUBYOPT"], ENV["DISABLE_SPRING"] = "#{ENV["RUBYOPT"]} -r#{path}.rb", "1"
exec(*ARGV)
