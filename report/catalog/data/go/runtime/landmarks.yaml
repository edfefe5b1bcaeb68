# Functions that the diagnosis asks for by name.

- { name: panic, role: landmark, frames: [panic, runtime.gopanic], example: runtime.gopanic }
- { name: test, role: landmark, frames: [testing.tRunner], example: testing.tRunner }
- { name: preemption, role: landmark, frames: [runtime.asyncPreempt], example: runtime.asyncPreempt }
- { name: file, role: landmark, frames: [os.(*File).*], example: os.(*File).Write }
- { name: io.Pipe, role: landmark, frames: [io.(*pipe).*rite], example: io.(*pipe).write }
- { name: HTTP/1 request, role: landmark, frames: [net/http.(*conn).serve], related: [net/http.(*connReader).backgroundRead], example: net/http.(*conn).serve }
- { name: standard output, role: landmark, frames: [fmt.Print*], example: fmt.Printf }
