//! The checksum of PNG and of zip. It is worked out bit by bit, since a library's tables would add 8 kB to the worker.

const CRC_POLYNOMIAL: u32 = 0xedb8_8320;

pub fn crc32(bytes: &[u8]) -> u32 {
    let mut crc = u32::MAX;
    for &byte in bytes {
        crc ^= u32::from(byte);
        for _ in 0..u8::BITS {
            crc = (crc >> 1) ^ (CRC_POLYNOMIAL * (crc & 1));
        }
    }
    !crc
}
