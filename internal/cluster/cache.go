package cluster

import (
	"sync"
	"time"
)

// idleTime is how long a worker keeps what no shard uses.
const idleTime = 2 * time.Minute

type closer interface{ close() }

// cache shares values among shards, and closes each once it is idle or dropped.
type cache[V closer] struct {
	mu      sync.Mutex
	entries map[string]*entry[V]
	open    sync.WaitGroup // counts the values that are not closed
}

type entry[V closer] struct {
	value V
	users int
	idle  *time.Timer
}

// acquire returns the value of key. If there is none, it calls create, which must be quick since it runs
// under the lock. The caller must call release once. After release(true), nobody else gets the value.
func (c *cache[V]) acquire(key string, create func() V) (value V, release func(drop bool)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e := c.entries[key]
	if e == nil || e.users == 0 && !e.idle.Stop() {
		if c.entries == nil {
			c.entries = map[string]*entry[V]{}
		}
		e = &entry[V]{value: create()}
		c.entries[key] = e
		c.open.Add(1)
	}
	e.users++
	return e.value, func(drop bool) { c.release(key, e, drop) }
}

func (c *cache[V]) release(key string, e *entry[V], drop bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if drop {
		c.forget(key, e)
	}
	e.users--
	if e.users > 0 {
		return
	}
	wait := idleTime
	if c.entries[key] != e {
		wait = 0
	}
	e.idle = time.AfterFunc(wait, func() {
		c.mu.Lock()
		c.forget(key, e)
		c.mu.Unlock()
		e.value.close()
		c.open.Done()
	})
}

func (c *cache[V]) forget(key string, e *entry[V]) {
	if c.entries[key] == e {
		delete(c.entries, key)
	}
}

// close closes all values, none of which may be in use.
func (c *cache[V]) close() {
	c.mu.Lock()
	for _, e := range c.entries {
		if e.idle.Stop() {
			e.idle.Reset(0)
		}
	}
	c.mu.Unlock()
	c.open.Wait()
}
