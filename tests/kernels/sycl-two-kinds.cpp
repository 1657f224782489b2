// An ordinary and an ESIMD kernel. SYCL's headers take seconds to compile, so it does without them.
template <typename Name, typename Body> [[clang::sycl_kernel]] void launch(const Body &body) {
  body();
}

using Floats = float __attribute__((ext_vector_type(16)));

void run(float *scalars, Floats *vectors) {
  launch<class ordinary>([=] { scalars[0] = scalars[1] * scalars[2] + scalars[3] / scalars[4]; });
  launch<class esimd>([=]() __attribute__((sycl_explicit_simd)) {
    vectors[0] = vectors[1] * vectors[2] + vectors[3];
  });
}
