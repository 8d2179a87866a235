// Every predicate, ordered and unordered.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
entry @cmpf() {
  %a = constant <f32: [1.0, 2.0, 1.0, 0.0, 0x7FC00000, 1.0, 0x7F800000, 1.0e-45]> : tile<8xf32>
  %b = constant <f32: [2.0, 1.0, 1.0, -0.0, 1.0, 0x7FC00000, 0x7F800000, 0.0]> : tile<8xf32>
  %oeq = cmpf equal ordered %a, %b : tile<8xf32> -> tile<8xi1>
  //! want %oeq: 0 0 1 1 0 0 1 0
  %one = cmpf not_equal ordered %a, %b : tile<8xf32> -> tile<8xi1>
  //! want %one: 1 1 0 0 0 0 0 1
  %olt = cmpf less_than ordered %a, %b : tile<8xf32> -> tile<8xi1>
  //! want %olt: 1 0*7
  %ole = cmpf less_than_or_equal ordered %a, %b : tile<8xf32> -> tile<8xi1>
  //! want %ole: 1 0 1 1 0 0 1 0
  %ogt = cmpf greater_than ordered %a, %b : tile<8xf32> -> tile<8xi1>
  //! want %ogt: 0 1 0 0 0 0 0 1
  %oge = cmpf greater_than_or_equal ordered %a, %b : tile<8xf32> -> tile<8xi1>
  //! want %oge: 0 1 1 1 0 0 1 1
  %ueq = cmpf equal unordered %a, %b : tile<8xf32> -> tile<8xi1>
  //! want %ueq: 0 0 1 1 1 1 1 0
  %une = cmpf not_equal unordered %a, %b : tile<8xf32> -> tile<8xi1>
  //! want %une: 1 1 0 0 1 1 0 1
  %ult = cmpf less_than unordered %a, %b : tile<8xf32> -> tile<8xi1>
  //! want %ult: 1 0 0 0 1 1 0 0
  %ule = cmpf less_than_or_equal unordered %a, %b : tile<8xf32> -> tile<8xi1>
  //! want %ule: 1 0 1 1 1 1 1 0
  %ugt = cmpf greater_than unordered %a, %b : tile<8xf32> -> tile<8xi1>
  //! want %ugt: 0 1 0 0 1 1 0 1
  %uge = cmpf greater_than_or_equal unordered %a, %b : tile<8xf32> -> tile<8xi1>
  //! want %uge: 0 1*7

  %a_f16 = constant <f16: [-0.0, 0x7E00, 5.96e-08, 1.0]> : tile<4xf16>
  %b_f16 = constant <f16: [0.0, 1.0, 0.0, 1.001]> : tile<4xf16>
  %ge_f16 = cmpf greater_than_or_equal ordered %a_f16, %b_f16 : tile<4xf16> -> tile<4xi1>
  //! want %ge_f16: 1 0 1 0
  %le_f16 = cmpf less_than_or_equal unordered %a_f16, %b_f16 : tile<4xf16> -> tile<4xi1>
  //! want %le_f16: 1 1 0 1

  %a_bf16 = constant <bf16: [-0.0, 0x7FC0, 9.18e-41, 1.0]> : tile<4xbf16>
  %b_bf16 = constant <bf16: [0.0, 1.0, 0.0, 1.0078125]> : tile<4xbf16>
  %ge_bf16 = cmpf greater_than_or_equal ordered %a_bf16, %b_bf16 : tile<4xbf16> -> tile<4xi1>
  //! want %ge_bf16: 1 0 1 0
  %le_bf16 = cmpf less_than_or_equal unordered %a_bf16, %b_bf16 : tile<4xbf16> -> tile<4xi1>
  //! want %le_bf16: 1 1 0 1

  %a_f64 = constant <f64: [-0.0, 0x7FF8000000000000, 5.0e-324, 1.0]> : tile<4xf64>
  %b_f64 = constant <f64: [0.0, 1.0, 0.0, 1.0000000000000002]> : tile<4xf64>
  %ge_f64 = cmpf greater_than_or_equal ordered %a_f64, %b_f64 : tile<4xf64> -> tile<4xi1>
  //! want %ge_f64: 1 0 1 0
  %le_f64 = cmpf less_than_or_equal unordered %a_f64, %b_f64 : tile<4xf64> -> tile<4xi1>
  //! want %le_f64: 1 1 0 1
  return
}
