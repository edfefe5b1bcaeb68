// Command subject parks a goroutine in each kind of wait, prints the addresses of what they wait on, and
// then obeys the lines of its standard input. It builds with every Go release whose memory is read.
package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"runtime"
	"runtime/pprof"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// secret is data of the program that no capture may keep.
var secret = strings.ToUpper("cardholder-") + "4417"

var (
	facts = map[string]string{}
	never = make(chan struct{})
	keep  []net.Conn
)

type ledger struct {
	entries int
	mu      sync.Mutex
	index   sync.RWMutex
}

//go:noinline
func (l *ledger) post(conn net.Conn, held chan<- bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	held <- true
	conn.Read(make([]byte, 1))
}

//go:noinline
func (l *ledger) balance() {
	l.mu.Lock()
	l.entries++
	l.mu.Unlock()
}

//go:noinline
func (l *ledger) scan(held chan<- bool) {
	for i := 0; i < 1; i++ { // A loop puts the deferred call in a list.
		l.index.RLock()
		defer l.index.RUnlock()
	}
	held <- true
	<-never
}

//go:noinline
func (l *ledger) reindex() { l.index.Lock() }

//go:noinline
func (l *ledger) lookUp() { l.index.RLock() }

//go:noinline
func holdByHand(mu *sync.Mutex, held chan<- bool) {
	mu.Lock()
	held <- true
	<-never
	mu.Unlock()
}

var global sync.Mutex

//go:noinline
func holdGlobal(held chan<- bool) {
	global.Lock()
	defer global.Unlock()
	held <- true
	<-never
}

//go:noinline
func releasedAlready(mu *sync.Mutex, take bool) {
	if take {
		mu.Lock()
		defer mu.Unlock()
	}
	<-never
}

//go:noinline
func transfer(from, to *sync.Mutex, both *sync.WaitGroup) {
	from.Lock()
	defer from.Unlock()
	both.Done()
	both.Wait()
	to.Lock()
	defer to.Unlock()
}

//go:noinline
func awaitCondition(cond *sync.Cond, mu *sync.Mutex, held chan<- bool) {
	mu.Lock()
	defer mu.Unlock()
	held <- true
	cond.Wait()
}

//go:noinline
func lock(mu *sync.Mutex) { mu.Lock() }

//go:noinline
func work(jobs chan string, group *sync.WaitGroup) {
	defer group.Done()
	for job := range jobs {
		time.Sleep(time.Duration(len(job)) * time.Hour)
	}
}

//go:noinline
func submit(jobs chan string) { jobs <- secret }

//go:noinline
func join(group *sync.WaitGroup) { group.Wait() }

//go:noinline
func choose[T comparable](items chan T) {
	select {
	case <-items:
	case <-time.After(time.Hour):
	}
}

//go:noinline
func offer(items chan uint16) {
	select {
	case items <- 1:
	case <-never:
	}
}

func inlined(depth int) { descend(depth - 1) }

//go:noinline
func descend(depth int) {
	if depth == 0 {
		<-never
	}
	inlined(depth)
}

//go:noinline
func readPatiently(conn net.Conn) {
	conn.SetReadDeadline(time.Now().Add(time.Hour))
	conn.Read(make([]byte, 1))
}

//go:noinline
func flood(conn net.Conn) {
	for {
		conn.Write(make([]byte, 1<<20))
	}
}

// A client reads its connection in a goroutine of its own, as that of net/http does.
type client struct {
	conn    net.Conn
	answers chan int
	calls   int
}

//go:noinline
func (c *client) readLoop() {
	n, _ := c.conn.Read(make([]byte, 1))
	c.answers <- n
}

//go:noinline
func (c *client) call() { c.calls += <-c.answers }

//go:noinline
func panicking() {
	defer func() { <-never }()
	var l *ledger
	l.entries++
}

var spinning atomic.Bool

//go:noinline
func spin() {
	spinning.Store(true)
	for isSpinning() {
	}
}

//go:noinline
func isSpinning() bool { return spinning.Load() }

// Run is called through an interface, so no instruction names it.
//
//go:noinline
func (l *ledger) Run() {
	spin()
	l.entries++
}

var job interface{ Run() }

// rally keeps two goroutines switching, each of which waits in ping only on a channel of ints.
func rally() {
	numbers, words := make(chan int), make(chan string)
	go func() {
		for {
			numbers <- 1
			words <- ""
		}
	}()
	for {
		ping(numbers)
		pong(words)
	}
}

//go:noinline
func ping(numbers chan int) { <-numbers }

//go:noinline
func pong(words chan string) { <-words }

func parkOnLocks(conn net.Conn) {
	held, l := make(chan bool), &ledger{}
	go l.post(conn, held)
	<-held
	for i := 0; i < 20; i++ {
		go l.balance()
	}
	go l.scan(held)
	<-held
	go l.reindex()
	for l.index.TryRLock() {
		l.index.RUnlock()
		runtime.Gosched()
	}
	go l.lookUp()

	locks := make([]sync.Mutex, 4)
	byHand, guard := &locks[1], &locks[3]
	go holdByHand(byHand, held)
	<-held
	go lock(byHand)
	go holdGlobal(held)
	<-held
	go lock(&global)
	facts["global"] = fmt.Sprintf("%p", &global)
	go releasedAlready(&l.mu, false)
	go awaitCondition(sync.NewCond(guard), guard, held)
	<-held
	guard.Lock()
	go lock(guard)

	var both sync.WaitGroup
	accounts := make([]sync.Mutex, 3)
	both.Add(2)
	go transfer(&accounts[1], &accounts[2], &both)
	go transfer(&accounts[2], &accounts[1], &both)
	facts["mu"], facts["index"], facts["byHand"] = fmt.Sprintf("%p", &l.mu), fmt.Sprintf("%p", &l.index), fmt.Sprintf("%p", byHand)
}

func parkOnChannels() {
	jobs, group := make(chan string, 3), new(sync.WaitGroup)
	group.Add(1)
	go work(jobs, group)
	for i := 0; i < 4; i++ {
		jobs <- secret
	}
	pprof.Do(context.Background(), pprof.Labels("tenant", "acme", "route", "/jobs"), func(context.Context) { go submit(jobs) })
	go join(group)
	go choose(make(chan float64))
	go offer(make(chan uint16))
	go descend(150)
	go panicking()
	go func() { select {} }()
	go func() { <-chan int(nil) }()
	go func() {
		runtime.LockOSThread()
		var pipe [2]int
		syscall.Pipe(pipe[:])
		syscall.Read(pipe[0], make([]byte, 1))
	}()
	runtime.SetFinalizer(new(ledger), func(*ledger) { <-never })
	facts["jobs"], facts["group"] = fmt.Sprintf("%p", jobs), fmt.Sprintf("%p", group)
}

func main() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		panic(err)
	}
	connect := func() (dialled, accepted net.Conn) {
		if dialled, err = net.Dial("tcp", listener.Addr().String()); err == nil {
			accepted, err = listener.Accept()
		}
		if err != nil {
			panic(err)
		}
		keep = append(keep, dialled, accepted)
		return dialled, accepted
	}
	conn, accepted := connect()
	parkOnLocks(conn)
	go readPatiently(accepted)
	conn, _ = connect()
	go flood(conn)
	conn, _ = connect()
	c := &client{conn: conn, answers: make(chan int)}
	go c.readLoop()
	go c.call()
	go listener.Accept()
	parkOnChannels()
	parkInC()
	runtime.GC()
	runtime.GC()
	facts["peer"] = listener.Addr().String()
	json.NewEncoder(os.Stdout).Encode(facts)
	obey()
}

func obey() {
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); fmt.Println("done") {
		switch lines.Text() {
		case "dump":
			pprof.Lookup("goroutine").WriteTo(os.Stdout, 2)
		case "spin":
			job = &ledger{}
			go func() { job.Run() }()
			for !spinning.Load() {
				runtime.Gosched() // A timer could be left on the processor that spins.
			}
		case "rally":
			for i := 0; i < 20; i++ {
				go rally()
			}
		case "panic":
			crash()
		}
	}
}

//go:noinline
func crash() { panic(secret) }
