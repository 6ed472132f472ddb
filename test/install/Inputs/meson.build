project('app', 'cpp', default_options: ['cpp_std=c++20', 'werror=true'])

coinstr = dependency('coinstr')
library = shared_library('library', 'library.cpp', dependencies: coinstr)
executable('app', 'app.cpp', link_with: library, dependencies: coinstr)
