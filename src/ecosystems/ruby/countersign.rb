# Runs first in every Ruby process of a check, and hooks Minitest, test-unit and RSpec as they are defined.
# It requires nothing, not even json: a gem that is loaded before Bundler may clash with the project's version.
module Countersign
  # The text of settings.json, as a Ruby literal.
  SETTINGS = {}
  SELECTED = SETTINGS.dig(:only, :tests, :ruby)&.map do |test|
    [File.join(File.realpath(SETTINGS[:root]), test[:file]), test[:titles]]
  end

  class << self
    # The first runner is the check's. Any that starts inside it is being tested.
    def start(runner, name)
      return if @runner

      @runner = runner
      @pid = Process.pid
      ENV['COUNTERSIGN_RUNNER'] = '1'
      @report = File.open("#{SETTINGS[:reports]}-#{name}-#{(Time.now.to_f * 1000).to_i}-#{@pid}", 'ab')
      @report.sync = true
    end

    def write(runner, entry)
      @report.write("#{json(entry)}\n") if runner.equal?(@runner) && Process.pid == @pid
    end

    def finish(runner)
      write(runner, 'end')
    end

    def selected?(files, titles = nil)
      return true unless SELECTED

      paths = files.compact.map { |file| File.exist?(file) ? File.realpath(file) : file }
      SELECTED.any? { |path, wanted| paths.include?(path) && (titles.nil? || tidy(titles).first(wanted.size) == wanted) }
    end

    # A test that a class inherits belongs to the class's file.
    def file_of(owner, method)
      own = owner.instance_method(method) if owner.method_defined?(method)
      inherited = own.nil? || own.owner != owner
      place = (Object.const_source_location(owner.name) rescue nil) if inherited
      place || own&.source_location || []
    end

    # A spec's methods are numbered, and the numbers shift when one is added.
    def titles_of(owner, method)
      [owner.to_s, method.to_s.sub(/\Atest_\d{4}_/, '')]
    end

    def explain(error)
      "#{error.class}: #{error.message}\n#{Array(error.backtrace).grep_v(%r{/gems/|/lib/ruby/|/countersign\.rb:}).first(10).join("\n")}"
    end

    private

    def tidy(titles)
      titles.map { |title| title.to_s.split.join(' ') }
    end

    def json(value)
      case value
      when Hash then "{#{value.compact.map { |key, item| "#{json(key)}:#{json(item)}" }.join(',')}}"
      when Array then "[#{value.map { |item| json(item) }.join(',')}]"
      when Integer, true, false then value.to_s
      else
        text = value.to_s.dup.force_encoding('UTF-8').scrub
        "\"#{text.gsub(/["\\\x00-\x1f]/) { |character| format('\\u%04x', character.ord) }}\""
      end
    end
  end

  module MinitestReporter
    def start
      Countersign.start(self, 'minitest')
      super
    end

    def record(result)
      name = result.respond_to?(:klass) ? result.klass : result.class.name
      file, line = MinitestTests::PLACES[[name, result.name]]
      outcome = result.skipped? ? 'skipped' : result.passed? ? 'passed' : 'failed'
      message = result.skipped? ? result.failure.message : result.failures.map { |one| Countersign.explain(one) }.join("\n")
      titles = Countersign.titles_of(name, result.name)
      Countersign.write(self, file: file, titles: titles, outcome: outcome, message: message, order: line)
      super
    end

    def report
      Countersign.finish(self)
      super
    end
  end

  module MinitestTests
    PLACES = {}

    def runnable_methods
      super.select do |method|
        place = PLACES[[name, method]] = Countersign.file_of(self, method)
        Countersign.selected?([place.first], Countersign.titles_of(name, method))
      end
    end
  end

  module TestUnitRunner
    def run(*)
      Countersign.start(TestUnitRunner, 'testunit')
      super.tap { Countersign.finish(TestUnitRunner) }
    end
  end

  module TestUnitCase
    def run(result, *rest, **options)
      return super if Thread.current[:countersign_test]

      file, line = Countersign.file_of(self.class, method_name)
      titles = [self.class.name.to_s, respond_to?(:local_name) ? local_name : method_name]
      return unless Countersign.selected?([file], titles)

      known = result.faults.size
      begin
        Thread.current[:countersign_test] = true
        super
      ensure
        Thread.current[:countersign_test] = false
      end
      faults = result.faults.drop(known).reject { |fault| fault.class.name.end_with?('Notification') }
      failed = faults.any? { |fault| fault.class.name.end_with?('Failure', 'Error') }
      outcome = failed ? 'failed' : faults.empty? ? 'passed' : 'skipped'
      message = faults.map(&(failed ? :long_display : :message)).join("\n")
      Countersign.write(TestUnitRunner, file: file, titles: titles, outcome: outcome, message: message, order: line)
    end
  end

  module RSpecReporter
    def self.titles_of(example)
      [*example.example_group.parent_groups.reverse.map(&:description), example.description].reject(&:empty?)
    end

    def start(*)
      Countersign.start(self, 'rspec')
      super
    end

    def example_finished(example)
      result = example.execution_result
      outcome = result.status == :pending ? 'skipped' : result.status
      message = result.exception ? Countersign.explain(result.exception) : result.pending_message
      # An example without a description is named after its last matcher, or else after its line.
      titles = RSpecReporter.titles_of(example).map { |title| title.sub(/\Aexample at \S+:\d+.*/m, 'example') }
      file, line = example.metadata.values_at(:rerun_file_path, :line_number)
      Countersign.write(self, file: File.expand_path(file), titles: titles, outcome: outcome, message: message, order: line)
      super
    end

    def notify_non_example_exception(error, context)
      Countersign.start(self, 'rspec')
      file = context[/while loading (.+?)\.(?: - |$)/, 1]
      entry = { titles: file ? [] : [context.lines.first], outcome: 'failed', group: true, cannotLoad: !file.nil? }
      Countersign.write(self, entry.merge(file: file && File.expand_path(file), message: Countersign.explain(error)))
      # RSpec would run no example at all after a file that cannot load.
      super.tap { @countersign_carries_on = true if file&.end_with?('_spec.rb') }
    end

    def carries_on?
      defined?(@countersign_carries_on)
    end

    def fail_fast_limit_met?
      false
    end

    def finish
      Countersign.finish(self) unless RSpec.world.wants_to_quit
      super
    end
  end

  module RSpecConfiguration
    def files_to_run
      super.select { |file| Countersign.selected?([file]) }
    end

    def load_spec_files
      super.tap { RSpec.world.wants_to_quit = false if reporter.carries_on? }
    end
  end

  module RSpecFilters
    def prune(examples)
      super.select do |example|
        titles = RSpecReporter.titles_of(example) unless example.metadata[:description].to_s.empty?
        Countersign.selected?([example.metadata[:rerun_file_path]], titles)
      end
    end
  end

  HOOKS = {
    'Minitest::CompositeReporter' => ->(owner) { owner.prepend(MinitestReporter) },
    'Minitest::Test' => ->(owner) { owner.singleton_class.prepend(MinitestTests) },
    'Test::Unit::UI::TestRunnerMediator' => ->(owner) { owner.prepend(TestUnitRunner) },
    'Test::Unit::TestCase' => ->(owner) { owner.prepend(TestUnitCase) },
    'RSpec::Core::Reporter' => ->(owner) { owner.prepend(RSpecReporter) },
    'RSpec::Core::Configuration' => ->(owner) { owner.prepend(RSpecConfiguration) },
    'RSpec::Core::FilterManager' => ->(owner) { owner.prepend(RSpecFilters) }
  }
  NAME = Module.instance_method(:name)

  unless ENV['COUNTERSIGN_RUNNER']
    TracePoint.new(:class) { |point| HOOKS.delete(NAME.bind(point.self).call)&.call(point.self) }.enable
  end
end
