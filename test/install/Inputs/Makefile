CXXFLAGS = -std=c++20 -Werror -fPIC -MMD $(shell pkg-config --cflags coinstr)
LDLIBS = $(shell pkg-config --libs coinstr)

app: app.o library.so
	$(CXX) $(CXXFLAGS) app.o $(CURDIR)/library.so $(LDLIBS) -o $@

library.so: library.o
	$(CXX) $(CXXFLAGS) -shared $< $(LDLIBS) -o $@

-include app.d library.d
