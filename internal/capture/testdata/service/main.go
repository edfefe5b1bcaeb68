// Service serves net/http/pprof on a loopback port, prints its address, and runs until its input closes.
// Its argument is its fault: deadlock, leak, contention, labels, or a number of idle goroutines.
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	_ "net/http/pprof"
	"os"
	"runtime"
	"runtime/pprof"
	"strconv"
	"sync"
	"time"
)

type account struct {
	mu    sync.Mutex
	cents int
}

//go:noinline
func (a *account) transfer(to *account, bothLocked *sync.WaitGroup) {
	a.mu.Lock()
	bothLocked.Done()
	bothLocked.Wait()
	to.deposit()
	a.cents--
	a.mu.Unlock()
}

//go:noinline
func (a *account) deposit() {
	a.mu.Lock()
	a.cents++
	a.mu.Unlock()
}

func (a *account) audit() {
	for {
		a.mu.Lock()
		time.Sleep(10 * time.Millisecond)
		a.mu.Unlock()
	}
}

func quote() {
	price := make(chan int)
	go func() { price <- 1 }()
}

func main() {
	a, b := &account{}, &account{}
	switch fault := os.Args[1]; fault {
	case "deadlock":
		var bothLocked sync.WaitGroup
		bothLocked.Add(2)
		go a.transfer(b, &bothLocked)
		go b.transfer(a, &bothLocked)
		bothLocked.Wait()
	case "leak":
		go func() {
			for range time.Tick(5 * time.Millisecond) {
				quote()
			}
		}()
	case "contention":
		runtime.SetMutexProfileFraction(1)
		for range 30 {
			go a.audit()
		}
	case "labels":
		pprof.Do(context.Background(), pprof.Labels("tenant", "acme"), func(context.Context) {
			for range 3 {
				go time.Sleep(time.Hour)
			}
		})
	default:
		idle, _ := strconv.Atoi(fault)
		for range idle {
			go time.Sleep(time.Hour)
		}
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	go func() { log.Fatal(http.Serve(listener, nil)) }()
	fmt.Println(listener.Addr())
	_, _ = io.Copy(io.Discard, os.Stdin)
}
