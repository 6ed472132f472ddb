# Boost switches fibers inside its prebuilt libraries, where only the linker can step in.
set(COINSTR_FIBERS_LINK_FLAGS "")
foreach(name make_fcontext jump_fcontext ontop_fcontext)
  list(APPEND COINSTR_FIBERS_LINK_FLAGS
    -Wl,--wrap=${name},-u,${name}
    -Wl,--export-dynamic-symbol=${name},--export-dynamic-symbol=__wrap_${name})
endforeach()

# Newer versions of Boost have C++ names for the same functions.
foreach(name 13make_fcontextEPvmPFvNS1_10transfer_tEE 13jump_fcontextEPvS2_
    14ontop_fcontextEPvS2_PFNS1_10transfer_tES3_E)
  list(APPEND COINSTR_FIBERS_LINK_FLAGS -Wl,--wrap=_ZN5boost7context6detail${name})
endforeach()
