MRuby::Build.new do |conf|
  conf.toolchain :clang
  %w[compiler array-ext hash-ext numeric-ext range-ext string-ext symbol-ext fiber math pack sprintf struct].each do |name|
    conf.gem core: "mruby-#{name}"
  end
end
