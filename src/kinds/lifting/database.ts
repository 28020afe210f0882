// Reads rows from a file in SQLite's format, as https://www.sqlite.org/fileformat.html describes it.

const MAGIC = "SQLite format 3\0";
/** The first byte of a page that holds rows. */
const TABLE_LEAF = 13;
const SHORTEST_VALUE = 8;
const SMALLEST_PAGE = 512;
const LARGEST_PAGE = 65_536;
const SMALLEST_USABLE_PAGE = 480;
/** Offsets in the file's header. */
const PAGE_SIZE_AT = 16;
const RESERVED_BYTES_AT = 20;
/** A page's header has the number of its cells at this offset, and is followed by a two-byte offset for each cell. */
const CELL_COUNT_AT = 3;
const PAGE_HEADER = 8;

/** Returns the texts and blobs of all rows that have at most `maxBytes`. A file of another format gives none. */
export function databaseValues(file: Buffer, maxBytes: number): Buffer[] {
  if (file.length < SMALLEST_PAGE || file.toString("latin1", 0, MAGIC.length) !== MAGIC) return [];
  const statedSize = file.readUInt16BE(PAGE_SIZE_AT);
  const pageSize = statedSize === 1 ? LARGEST_PAGE : statedSize;
  const usable = pageSize - file.readUInt8(RESERVED_BYTES_AT);
  if (usable < SMALLEST_USABLE_PAGE) return [];
  const values: Buffer[] = [];
  // In a damaged file, many rows can claim the same bytes.
  let bytesLeft = file.length;
  // The first page holds the schema.
  for (let page = pageSize; page + pageSize <= file.length; page += pageSize) {
    if (file[page] !== TABLE_LEAF) continue;
    const cells = Math.min(file.readUInt16BE(page + CELL_COUNT_AT), Math.floor((usable - PAGE_HEADER) / 2));
    for (let cell = 0; cell < cells && bytesLeft > 0; cell++) {
      const cellStart = page + file.readUInt16BE(page + PAGE_HEADER + 2 * cell);
      const row = rowAt(file, cellStart, { pageSize, usable, maxBytes });
      bytesLeft -= row.length;
      for (const value of valuesOf(row)) if (value.length >= SHORTEST_VALUE) values.push(value);
    }
  }
  return values;
}

function varintAt(bytes: Buffer, start: number): { value: number; end: number } {
  let value = 0;
  for (let at = start; at < start + 8; at++) {
    const byte = bytes[at] ?? 0;
    value = value * 128 + (byte & 0x7f);
    if (byte < 0x80) return { value, end: at + 1 };
  }
  return { value: value * 256 + (bytes[start + 8] ?? 0), end: start + 9 };
}

/** A row that does not fit its page goes on in a chain of other pages. */
function rowAt(file: Buffer, cell: number, sizes: { pageSize: number; usable: number; maxBytes: number }): Buffer {
  const { pageSize, usable, maxBytes } = sizes;
  const { value: size, end: rowId } = varintAt(file, cell);
  if (size > maxBytes) return Buffer.alloc(0);
  const start = varintAt(file, rowId).end;
  // These formulas, for how much of a row stays on its own page, are the format's.
  const most = usable - 35;
  if (size <= most) return file.subarray(start, start + size);

  const least = Math.floor(((usable - 12) * 32) / 255) - 23;
  const fitted = least + ((size - least) % (usable - 4));
  const local = fitted <= most ? fitted : least;
  const parts = [file.subarray(start, start + local)];
  let link = start + local;
  for (let left = size - local; left > 0 && link >= 0 && link + 4 <= file.length; left -= usable - 4) {
    link = (file.readUInt32BE(link) - 1) * pageSize;
    parts.push(file.subarray(link + 4, link + 4 + Math.min(left, usable - 4)));
  }
  return Buffer.concat(parts);
}

/** The sizes of null, of the integers, and of a float. Higher types are texts and blobs. */
const FIXED_SIZES = [0, 1, 2, 3, 4, 6, 8, 8, 0, 0, 0, 0];

function valuesOf(row: Buffer): Buffer[] {
  const header = varintAt(row, 0);
  const values: Buffer[] = [];
  let body = header.value;
  for (let at = header.end; at < Math.min(header.value, row.length); ) {
    const { value: type, end } = varintAt(row, at);
    const size = FIXED_SIZES[type] ?? Math.floor((type - 12) / 2);
    if (type >= FIXED_SIZES.length) values.push(row.subarray(body, body + size));
    body += size;
    at = end;
  }
  return values;
}
