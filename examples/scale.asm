// Multiplies 16 floats by a factor, in each work-group of 16.
//
//   spv2gen asm examples/scale.asm
//   spv2gen run scale.bin --global 16 --arg 'f32[16]:1,2,3' --arg f32:2.5

// .device bmg
// .kernel {name: scale, simdWidth: 16, requiredGroupSize: [16, 1, 1]}
// .arg global float* data
// .arg float factor

// r0.1 is the group's number. The arguments arrive in r1: `data` in bytes 0 to 7, and `factor` in bytes 8 to 11.
(W) shl (1|M0)        r2.0<1>:ud    r0.1<0;1,0>:ud  0x6:ud
(W) add (1|M0)        r3.0<1>:q     r1.0<0;1,0>:q   r2.0<0;1,0>:ud   {I@1}
(W) send.ugm (1|M0)   r4   r3  null:0  0x0  0x0210D580  {I@1,$0}     // load a block of 16 dwords
(W) mul (16|M0)       r5.0<1>:f     r4.0<1;1,0>:f   r1.2<0;1,0>:f    {$0.dst}
(W) send.ugm (1|M0)   null r3  r5:1    0x0  0x0200D584  {F@1,$1}     // store it
(W) mov (16|M0)       r127.0<1>:ud  r0.0<1;1,0>:ud
(W) send.gtwy (1|M0)  null r127 null:0 0x0  0x02000010  {EOT,I@1,$2} // end the thread
