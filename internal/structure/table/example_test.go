package table_test

import (
	"fmt"
	"log"
	"strings"

	"folearn/internal/structure/table"
)

func Example() {
	db := &table.Database{Source: "csv"}
	for _, file := range [][2]string{
		{"customers", "id,name\n7,Ann\n8,Bob\n"},
		{"orders", "order_id,customer_id,day\n1,7,31/01/2024\n2,7,01/02/2024\n"},
	} {
		if err := db.ReadDelimited(strings.NewReader(file[1]), file[0], file[0]+".csv", table.Options{}); err != nil {
			log.Fatal(err)
		}
	}
	description, err := table.Describe(db, table.Options{})
	if err != nil {
		log.Fatal(err)
	}
	s, _, _ := table.Build(db, description)
	fmt.Print(s.Size(), " rows\n", description)
	// Output:
	// 4 rows
	// key customers(id)  # inferred
	// text customers(name)
	//
	// key orders(order_id)  # inferred
	// reference orders(customer_id) -> customers(id)  # inferred
	// date orders(day) dmy
}
