// Block ids and the size of the grid. Each block has a row in what is wanted, with x counting fastest.
//! format: 1
//! gpu: NVIDIA H200 (sm_90), driver 580.178.04, tileiras 13.5.37
//! grid: 3 1 2
entry @grid() {
  %x, %y, %z = get_tile_block_id : tile<i32>
  //! want %x: 0 1 2 0 1 2
  //! want %y: 0*6
  //! want %z: 0 0 0 1 1 1
  %nx, %ny, %nz = get_num_tile_blocks : tile<i32>
  //! want %nx: 3*6
  //! want %ny: 1*6
  //! want %nz: 2*6
  return
}
