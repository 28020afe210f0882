export interface Resource {
  close?(): Promise<void>;
}

/** Values that are created once for each key, and closed together. */
export class Sharing {
  private readonly resources = new Map<string, Promise<Resource>>();
  /** Values that `forget` dropped. They may still be in use, so they are closed with the rest. */
  private readonly forgotten: Promise<Resource>[] = [];

  /** Returns the value for `key`, and creates it at the first call. After a failure, the next call tries again. */
  readonly shared = <T extends object>(key: string, create: () => Promise<T & Resource>): Promise<T> => {
    const known = this.resources.get(key);
    if (known) return known as Promise<T>;
    const created = create();
    this.resources.set(key, created);
    created.catch(() => {
      if (this.resources.get(key) === created) this.resources.delete(key);
    });
    return created;
  };

  /** Each value is created anew when it is next asked for. */
  forget(): void {
    this.forgotten.push(...this.resources.values());
    this.resources.clear();
  }

  async close(): Promise<void> {
    const settled = await Promise.allSettled([...this.forgotten.splice(0), ...this.resources.values()]);
    this.resources.clear();
    const created = settled.filter((result) => result.status === "fulfilled");
    await Promise.all(created.map(({ value }) => value.close?.()));
  }
}
